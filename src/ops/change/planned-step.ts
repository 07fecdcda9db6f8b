import { type Delivery, type Identity, type MessageRef, Pool, type Step, type StepAction } from '../../engine/index.js';

/** What the steps of a plan mostly have in common. */
type StepKind = Pick<Step, 'action' | 'delivery'> &
  Pick<MessageRef, 'isPersistent' | 'reason' | 'destQ' | 'destQMgr' | 'remote'>;

const kinds = new Pool<StepKind>();

/** A step that a command keeps until it has found them all. There can be a million, so it holds only what is its own. */
export class PlannedStep implements Step {
  readonly #identity: Identity;
  readonly #length: number;
  readonly #deadLetteredAt: number | undefined;
  readonly #groupId: string | undefined;
  readonly #kind: StepKind;

  constructor(ref: MessageRef, action: StepAction, delivery: Delivery | undefined) {
    const { isPersistent, reason, destQ, destQMgr, remote } = ref;
    const kind = { action, delivery, isPersistent, reason, destQ, destQMgr, remote };
    this.#kind = kinds.share(JSON.stringify(kind), kind);
    this.#identity = ref.identity;
    this.#groupId = ref.groupId;
    this.#length = ref.length;
    this.#deadLetteredAt = ref.deadLetteredAt;
  }

  get ref(): MessageRef {
    const { isPersistent, reason, destQ, destQMgr, remote } = this.#kind;
    const [identity, length, deadLetteredAt] = [this.#identity, this.#length, this.#deadLetteredAt];
    return { identity, length, isPersistent, reason, destQ, destQMgr, deadLetteredAt, groupId: this.#groupId, remote };
  }

  get action(): StepAction {
    return this.#kind.action;
  }

  get delivery(): Delivery | undefined {
    return this.#kind.delivery;
  }

  get ruling(): undefined {
    return undefined;
  }
}
