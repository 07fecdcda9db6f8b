import type { DumpedMessage } from '../../dump/dump.js';
import { DESCRIPTOR_LENGTH, Descriptor } from '../../message/descriptor.js';
import { partOf } from '../../message/group.js';
import { parseMessage } from '../../message/parsed-message.js';
import type { HeldDump } from '../dump-file.js';
import { Spool } from './spool.js';
import { anyQueueManagerKeyOf } from './whole-groups.js';

/** One message, or the members of a group. Each is read when it is asked for, so a large group takes little memory. */
export type Members = readonly (() => DumpedMessage)[];

function keyOf(message: DumpedMessage): string | undefined {
  const part = partOf(message);
  return part && anyQueueManagerKeyOf({ ...part, ...parseMessage(message).header });
}

/** A dump in the order in which it is loaded: the file's, with each group in its first member's place. */
export class LoadOrder {
  /** Whether that differs from the file's order. It is known after the first reading. */
  isChanged = false;
  readonly #spool = new Spool();
  /** By key, with the index of the first member. A file with no group is never read for this. */
  #groups: Map<string, { readonly first: number; readonly members: Members }> | undefined;

  constructor(
    private readonly dump: HeldDump,
    readonly splitsGroups = false,
  ) {}

  get name(): string {
    return this.dump.name;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Members> {
    let index = 0;
    for await (const message of this.dump.messages()) {
      const key = this.splitsGroups ? undefined : keyOf(message);
      const group = key === undefined ? undefined : (this.#groups ??= await this.#gather()).get(key);
      if (!group) yield [() => message];
      else if (group.first === index) yield group.members;
      index++;
    }
  }

  close(): Promise<void> {
    this.#spool.close();
    return this.dump.close();
  }

  async #gather() {
    const groups = new Map<string, { first: number; members: Members[number][] }>();
    let index = 0;
    for await (const message of this.dump.messages()) {
      const key = keyOf(message);
      if (key !== undefined) {
        const group = groups.get(key) ?? { first: index, members: [] };
        this.isChanged ||= group.first + group.members.length !== index;
        group.members.push(this.#keep(message));
        groups.set(key, group);
      }
      index++;
    }
    return groups;
  }

  #keep({ md, data, ...rest }: DumpedMessage): Members[number] {
    return reader(rest, this.#spool.keep(Buffer.concat([md.bytes, data])));
  }
}

/** It stands alone so that the function which it gives holds none of the message's bytes. */
const reader = (rest: Omit<DumpedMessage, 'md' | 'data'>, read: () => Buffer) => (): DumpedMessage => {
  const bytes = read();
  return { ...rest, md: new Descriptor(bytes.subarray(0, DESCRIPTOR_LENGTH)), data: bytes.subarray(DESCRIPTOR_LENGTH) };
};
