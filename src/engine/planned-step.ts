import type { Identity, Sighting } from './identity.js';
import { Pool } from './pool.js';
import type { Delivery, Step, StepAction } from './step.js';

/** What the steps of a plan mostly have in common. */
type Kind = Pick<Step, 'action' | 'delivery'> & Pick<Sighting, 'isPersistent' | 'reason' | 'destQ' | 'destQMgr'>;

const kinds = new Pool<Kind>();

/** A step that a command keeps until it has found them all. There can be a million, so it holds only what is its own. */
export class PlannedStep implements Step {
  readonly #identity: Identity;
  readonly #length: number;
  readonly #deadLetteredAt: number | undefined;
  readonly #kind: Kind;

  constructor(sighting: Sighting, action: StepAction, delivery: Delivery | undefined) {
    const { isPersistent, reason, destQ, destQMgr } = sighting;
    const kind = { action, delivery, isPersistent, reason, destQ, destQMgr };
    this.#kind = kinds.share(JSON.stringify(kind), kind);
    this.#identity = sighting.identity;
    this.#length = sighting.length;
    this.#deadLetteredAt = sighting.deadLetteredAt;
  }

  get sighting(): Sighting {
    const { isPersistent, reason, destQ, destQMgr } = this.#kind;
    const [identity, length, deadLetteredAt] = [this.#identity, this.#length, this.#deadLetteredAt];
    return { identity, length, isPersistent, reason, destQ, destQMgr, deadLetteredAt };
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
