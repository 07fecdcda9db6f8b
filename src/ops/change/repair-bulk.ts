import {
  type Delivery,
  type MessageRef,
  type RestCause,
  type Step,
  groupKeyOf,
  identify,
  refOf,
} from '../../engine/index.js';
import type { Message } from '../../message/message.js';
import type { Target } from '../../message/names.js';
import { isSealed } from '../../message/security.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import type { Selection } from '../selection.js';
import { type BodyFilter, type Edits, editedBody, editedMessage, replacedBody } from './repair-edits.js';
import { type Remake, RepairStep, deliveryOf, securityRefusalsOf, whyIrreparable } from './repair-step.js';
import type { StepList } from './steps.js';

const MAX_FAILURES = 3;

/** Works out the repair of each selected message. It holds one body at a time. */
export class BulkRepair {
  /** What the filter did or said, for the first few messages that it failed for. */
  readonly filterFailures: { readonly msgId: string; readonly detail: string }[] = [];
  /** The steps for messages that security refused. */
  readonly overruled = new Set<Step>();
  /** How many selected messages the filter was not run on, because the limit was reached. */
  pastLimit = 0;
  /** One member may name the local queue manager and another leave it blank, but a group needs one handle. */
  readonly #ofGroups = new Map<string, Delivery>();
  /** The groups that have a step. The limit never parts their members. */
  readonly #begunGroups = new Set<string>();
  #localCcsid: number | undefined;

  constructor(
    private readonly input: Target,
    private readonly selection: Selection,
    private readonly edits: Edits & { readonly 'retry-sealed'?: boolean | undefined },
    private readonly filter: BodyFilter | undefined,
    private readonly signal: AbortSignal | undefined,
  ) {}

  readonly stepsFor = async (messages: AsyncIterable<BrowsedMessage>): Promise<StepList> => {
    const [steps, staying] = [[] as Step[], [] as StepList['staying'][number][]];
    for await (const message of messages) {
      const ref = refOf(message, identify(message, message.token));
      // A filter is slow, and can have effects of its own.
      if (this.filter && steps.length >= this.selection.limit && !this.#isOfBegunGroup(ref)) {
        this.pastLimit++;
        continue;
      }
      const result = this.#whyLeft(message) ?? (await this.#stepFor(message, ref));
      if (typeof result === 'string') staying.push({ ref, cause: result });
      else steps.push(result);
    }
    return { steps, staying };
  };

  #isOfBegunGroup(ref: MessageRef): boolean {
    return !this.selection.splitsGroups && this.#begunGroups.has(groupKeyOf(ref, this.input.queueManager) ?? '');
  }

  #whyLeft(message: BrowsedMessage): RestCause | undefined {
    const fault = whyIrreparable(message, this.input) ?? (isSealed(message) ? 'sealed-body' : undefined);
    if (fault) return fault;
    const { selection } = this;
    const isNamed = securityRefusalsOf(message).every((reason) => selection.namesId || selection.namesReason(reason));
    return isNamed ? undefined : 'security';
  }

  async #stepFor(message: BrowsedMessage, ref: MessageRef): Promise<Step | RestCause> {
    const { edits, filter, filterFailures } = this;
    this.#localCcsid ??= message.localCcsid;
    const body = await editedBody(message, edits, filter, this.signal);
    if ('cause' in body) {
      const { cause, detail } = body;
      if (detail && filterFailures.length < MAX_FAILURES)
        filterFailures.push({ msgId: message.md.hex('msgId'), detail });
      return cause;
    }
    const repaired = editedMessage(message, body, edits);
    if ('cause' in repaired) return repaired.cause;
    if (repaired.data.equals(message.data)) return 'unchanged';
    if (isSealed(repaired) && !edits['retry-sealed']) return 'sealed';
    const remake = filter ? this.#remaker(filter.spool.keep(body)) : this.#replacing;
    const step = new RepairStep(ref, this.#deliveryOf(message, ref), message, repaired, remake);
    if (securityRefusalsOf(message).length > 0) this.overruled.add(step);
    const groupKey = groupKeyOf(ref, this.input.queueManager);
    if (groupKey !== undefined) this.#begunGroups.add(groupKey);
    return step;
  }

  #remaker(bodyFor: (original: Message) => Buffer | undefined): Remake {
    return (got) => {
      // A get does not say what CCSID 0 means.
      const original = { ...got, localCcsid: this.#localCcsid };
      const body = bodyFor(original);
      const repaired = body && editedMessage(original, body, this.edits);
      return repaired && 'cause' in repaired ? undefined : repaired;
    };
  }

  /** A replacement gives the same answer each time, so nothing of it is kept. */
  readonly #replacing = this.#remaker((original) => replacedBody(original, this.edits));

  #deliveryOf(message: BrowsedMessage, { groupId }: MessageRef): Delivery {
    const own = deliveryOf(message);
    const { queue: destQ, queueManager: destQMgr } = own.target;
    const key = groupKeyOf({ groupId, destQ, destQMgr }, this.input.queueManager);
    if (key === undefined) return own;
    if (!this.#ofGroups.has(key)) this.#ofGroups.set(key, own);
    return this.#ofGroups.get(key) ?? own;
  }
}
