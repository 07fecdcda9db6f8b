import type { Step } from '../engine/index.js';
import type { KeyDefinitions } from '../inspect/keys/definitions.js';
import { type Keys, NO_KEYS, keysOf } from '../inspect/keys/extract.js';
import type { Message } from '../message/message.js';
import { layersOf, parseMessage } from '../message/parsed-message.js';
import { transmittedIdsOf } from '../message/transmission.js';
import { recordKeys } from './keys.js';
import type { Store } from './store.js';

/** Who put a message, as its MQMD says. */
export interface Sender {
  readonly application: string;
  readonly user: string;
}

interface Got extends Sender {
  readonly innerIds: readonly Buffer[] | undefined;
  keys: Keys;
  /** Until its keys have been read. */
  message?: Message | undefined;
}

/** Holds what each get has shown of a message, until the attempt is recorded. */
export class GotMessages {
  readonly #unwritten = new WeakMap<Step, Got>();

  constructor(
    private readonly store: Store,
    private readonly definitions: KeyDefinitions | undefined,
  ) {}

  async read(step: Step, message: Message, localCcsid: () => Promise<number | undefined>): Promise<void> {
    const { md } = message;
    // Copies, since a view would keep the whole message in memory.
    const innerIds = transmittedIdsOf(message)?.map((id) => Buffer.from(id));
    const got: Got = { application: md.text('putApplName'), user: md.text('userIdentifier'), innerIds, keys: NO_KEYS };
    this.#unwritten.set(step, got);
    if (!this.definitions?.size) return;
    got.message = layersOf(message).body.ccsid === 0 ? { ...message, localCcsid: await localCcsid() } : message;
    // The body is then parsed while the next MQ call is on its way.
    setImmediate(() => this.#keysOf(got));
  }

  /** Until `write`. */
  senderOf(step: Step): Sender | undefined {
    return this.#unwritten.get(step);
  }

  /** Records the inner ids and the keys. Call this in a transaction. */
  write(step: Step, messageId: number): void {
    const got = this.#unwritten.get(step);
    if (!got) return;
    this.#unwritten.delete(step);
    const { store } = this;
    if (got.innerIds)
      store
        .sql('UPDATE messages SET inner_msg_id = ?, inner_correl_id = ? WHERE id = ?')
        .run(...got.innerIds, messageId);
    recordKeys(store, messageId, this.#keysOf(got));
  }

  #keysOf(got: Got): Keys {
    const { message } = got;
    if (message) got.keys = keysOf({ ...parseMessage(message), localCcsid: message.localCcsid }, this.definitions);
    got.message = undefined;
    return got.keys;
  }
}
