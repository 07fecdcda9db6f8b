import { type Target, isObjectName } from '../../message/names.js';
import { type DeadLetter, type ParsedMessage, deadLetteredAt, isDeadLetter } from '../../message/parsed-message.js';
import { temporaryPattern } from '../../message/reasons.js';
import { isSealed } from '../../message/security.js';
import type { PutAction, Rule } from '../../rules/compile/table.js';
import { route, targetOf } from '../../rules/match/route.js';
import type { DoctorSubject } from './finding.js';

/** Messages can name any number of queues and users, and each costs several calls to check. */
export const MAX_FROM_MESSAGES = 200;

/** Clocks differ a little, and messages arrive during the browse. */
const FUTURE_MS = 5 * 60_000;

/** An open that some rules of the table will make. */
export interface Use {
  /** Its queue manager is blank if that is the local one. */
  readonly target: Target;
  /** Under PUTAUT(CTX), a message's user. */
  readonly asUser: string | undefined;
  /** The table spells the queue's name. Otherwise a message supplied it. */
  readonly isFixed: boolean;
  readonly ruleLines: Set<number>;
}

export type SkipReason = 'remote' | 'temporary' | 'system' | 'invalid';

export const isPut = (rule: Rule): rule is Rule & { readonly action: PutAction } => 'queue' in rule.action;
export const isVariable = (name: string): boolean => name.startsWith('&');
const isTemporary = (queue: string) => temporaryPattern(queue) !== undefined;

/** What the messages on the queue, and the table, give `doctor` to check. Its size does not grow with the depth. */
export class QueueSurvey {
  messages = 0;
  nonPersistent = 0;
  /** The messages that are dated in the future, and which program dated the furthest. */
  readonly future = { count: 0, aheadMs: 0, application: '' };
  /** How many sealed bodies each destination has. Those that get no alias of their own share a blank one. */
  readonly sealed = new Map<string, { readonly target: Target; count: number }>();
  /** Local queues, in the order first seen. */
  readonly destinations = new Set<string>();
  /** How many messages have a destination that is not worth checking. */
  readonly skipped = new Map<SkipReason, number>();
  readonly rulesMet = new Set<Rule>();
  readonly overflowed = { destinations: false, uses: false };
  readonly #uses = new Map<string, Use>();
  #maxUses = Infinity;

  constructor(private readonly subject: DoctorSubject) {
    for (const { action, line } of subject.table?.rules.filter(isPut) ?? []) {
      if (!isVariable(action.queue) && !isVariable(action.queueManager)) this.#use(action, undefined, true, line);
    }
    this.#maxUses = this.#uses.size + MAX_FROM_MESSAGES;
  }

  get uses(): Use[] {
    return [...this.#uses.values()];
  }

  add(message: ParsedMessage): void {
    this.messages++;
    if (!message.md.isPersistent) this.nonPersistent++;
    this.#addTime(message);
    if (!isDeadLetter(message)) return;
    if (isSealed(message)) this.#addSealed(message);
    this.#addDestination({ queue: message.header.destQ, queueManager: message.header.destQMgr });
    const { table, nowMs } = this.subject;
    if (table) for (const rule of route(table, message, nowMs)) this.#addRule(rule, message);
  }

  #addTime(message: ParsedMessage): void {
    const aheadMs = (deadLetteredAt(message) ?? 0) - this.subject.nowMs;
    if (aheadMs <= FUTURE_MS) return;
    this.future.count++;
    const application = message.header?.putApplName ?? message.md.text('putApplName');
    if (aheadMs > this.future.aheadMs) Object.assign(this.future, { aheadMs, application });
  }

  #addSealed({ header: { destQ, destQMgr } }: DeadLetter): void {
    const named = { queue: destQ, queueManager: destQMgr === this.subject.queueManager ? '' : destQMgr };
    const hasRoom = this.sealed.size < MAX_FROM_MESSAGES || this.sealed.has(JSON.stringify(named));
    const target = hasRoom && isObjectName(destQ) && !isTemporary(destQ) ? named : { queue: '', queueManager: '' };
    const key = JSON.stringify(target);
    this.sealed.set(key, { target, count: (this.sealed.get(key)?.count ?? 0) + 1 });
  }

  #addDestination(destination: Target): void {
    const skip = this.#skipOf(destination);
    if (skip) this.skipped.set(skip, (this.skipped.get(skip) ?? 0) + 1);
    else if (this.destinations.size < MAX_FROM_MESSAGES) this.destinations.add(destination.queue);
    else if (!this.destinations.has(destination.queue)) this.overflowed.destinations = true;
  }

  #skipOf({ queue, queueManager }: Target): SkipReason | undefined {
    if (!isObjectName(queue)) return 'invalid';
    if (queueManager !== '' && queueManager !== this.subject.queueManager) return 'remote';
    if (isTemporary(queue)) return 'temporary';
    return queue.startsWith('SYSTEM.') ? 'system' : undefined;
  }

  #addRule(rule: Rule, message: DeadLetter): void {
    if (!isPut(rule)) return;
    const { action, line } = rule;
    const target = targetOf(action, message);
    const isFixed = !isVariable(action.queue);
    if (!isObjectName(target.queue) || (!isFixed && isTemporary(target.queue))) return;
    if (target.queueManager !== '' && !isObjectName(target.queueManager)) return;
    this.rulesMet.add(rule);
    const asUser = action.asSender ? message.md.text('userIdentifier') : undefined;
    this.#use(target, asUser, isFixed, line);
  }

  #use({ queue, queueManager: named }: Target, asUser: string | undefined, isFixed: boolean, line: number): void {
    const queueManager = named === this.subject.queueManager ? '' : named;
    const key = JSON.stringify([queue, queueManager, asUser, isFixed]);
    const known = this.#uses.get(key);
    if (known) known.ruleLines.add(line);
    else if (this.#uses.size >= this.#maxUses) this.overflowed.uses = true;
    else this.#uses.set(key, { target: { queue, queueManager }, asUser, isFixed, ruleLines: new Set([line]) });
  }
}
