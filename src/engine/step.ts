import type { DeadLetter } from '../message/letter.js';
import type { Target } from '../message/names.js';
import { targetOf } from '../rules/route.js';
import type { PutAction, Rule } from '../rules/table.js';
import type { Tally } from './attempts.js';
import type { Sighting } from './identity.js';

/** Where and how a message is put. */
export interface Delivery {
  readonly target: Target;
  readonly keepHeader: boolean;
  /** Under PUTAUT(CTX), the user whose authority is checked. */
  readonly asUser: string | undefined;
  /** The target is the message's reply queue, which may be blank. */
  readonly isReply: boolean;
}

/** The rule that asks for a step, and how far the message has got with it. */
export interface Ruling {
  readonly route: readonly Rule[];
  readonly rule: Rule;
  /** Counts from 1. */
  readonly attempt: number;
  /** Before this attempt. */
  readonly tally: Tally;
}

/** One thing to do to one message on the input queue. */
export interface Step {
  readonly sighting: Sighting;
  readonly action: 'RETRY' | 'FWD' | 'DISCARD';
  /** Undefined for a discard. */
  readonly delivery: Delivery | undefined;
  /** Undefined when a command asks for the step, and no rule. */
  readonly ruling: Ruling | undefined;
}

export function deliveryOf(action: PutAction, letter: DeadLetter): Delivery {
  return {
    target: targetOf(action, letter),
    keepHeader: action.keepHeader,
    asUser: action.asSender ? letter.md.text('userIdentifier') : undefined,
    isReply: action.queue === '&REPLYQ',
  };
}

/** A step that was really tried, and what came of it. */
export interface Attempt {
  readonly step: Step;
  readonly at: number;
  readonly outcome: 'moved' | 'discarded' | 'failed' | 'in-doubt';
  /** MQ's answer, unless it succeeded. */
  readonly mqReason: number | undefined;
  /** The target is on another queue manager, so the put reached only a transmission queue. */
  readonly isRemote: boolean;
}
