import { type Letter, isDeadLetter } from '../message/letter.js';
import type { BrowsedLetter, Cursor } from '../mq/cursor.js';
import { route } from '../rules/route.js';
import type { Table } from '../rules/table.js';
import { type Tally, afterFailure, decide, isDue } from './attempts.js';
import { countFrom, inquireDepth } from './depth.js';
import { Dispatcher, type Outcome, type WorkOptions } from './dispatcher.js';
import type { RestCause } from './events.js';
import { type Identity, type Sighting, fingerprintOf, identify, sightingOf, tokenOf } from './identity.js';
import type { Ledger } from './ledger.js';
import type { Member, Roster } from './roster.js';
import type { Schedule } from './schedule.js';
import type { Session } from './session.js';
import { type Attempt, type Ruling, type Step, deliveryOf } from './step.js';

/** How many messages may be browsed before the ledger, the observer and the event loop get their turn. */
const BREATHE_EVERY = 1000;

export interface ScanOptions extends WorkOptions {
  readonly table: Table;
  /** Messages for which it is false are passed over as if they were not there. */
  readonly selects: ((letter: Letter, now: number) => boolean) | undefined;
  readonly ledger: Ledger;
}

/** Browses the queue on one connection, and gives each message to the rule whose turn it is. */
export class Scanner {
  readonly #dispatcher: Dispatcher;
  /** The messages behind the cursor that are still on the queue. */
  #behind = 0;
  #hasReachedTail = false;
  /** The message that the cursor is on, if the last sweep ended short of it. */
  #beyondBound: BrowsedLetter | undefined;

  constructor(
    private readonly session: Session,
    private readonly cursor: Cursor,
    private readonly roster: Roster,
    private readonly schedule: Schedule,
    private readonly options: ScanOptions,
  ) {
    this.#dispatcher = new Dispatcher({
      ...options,
      session,
      allowance: () => options.limit - roster.removed,
      onOutcome: (step, outcome) => this.#record(step, outcome),
      beforeBatch: () => roster.writeNotes(),
    });
  }

  get isFinished(): boolean {
    return this.#dispatcher.isFinished;
  }

  /** From the head of the queue to its tail, or through as many messages as it holds now. */
  async pass(): Promise<void> {
    const { clock } = this.options;
    this.schedule.beginPass(clock.now());
    this.roster.beginPass();
    this.#dispatcher.beginPass();
    this.cursor.rewind();
    this.#behind = 0;
    this.#hasReachedTail = false;
    const depth = await inquireDepth(this.session);
    await this.#sweep(await this.cursor.next(), depth);
    this.#dispatcher.endPass();
    this.schedule.endPass(clock.now());
  }

  /** Waits for a message past the cursor, then handles those that are there. False if none came. */
  async arrivals(waitMs: number): Promise<boolean> {
    const first = this.#beyondBound ?? (await this.cursor.next(undefined, waitMs));
    if (first) await this.#sweep(first, undefined);
    return first !== undefined;
  }

  /** Handles `first` and the messages after it, to the tail or until `knownBound` of them have been found. */
  async #sweep(first: BrowsedLetter | undefined, knownBound: number | undefined): Promise<void> {
    const dispatcher = this.#dispatcher;
    const { stop } = this.options;
    const behindAtStart = this.#behind;
    let [letter, bound, found] = [first, knownBound, 0];
    await this.roster.beginSweep();
    while (letter && found < Math.max(1, bound ?? Infinity) && !dispatcher.isFinished) {
      this.#behind++;
      await this.#consider(letter);
      if (dispatcher.isBatchReady) {
        // From the first commit on, messages can come back. Without a bound they would be met again as twins.
        const depth = bound === undefined ? await inquireDepth(this.session) : undefined;
        bound ??=
          depth === undefined ? found + (await countFrom(letter.token, this.session, stop)) : depth - behindAtStart;
        await dispatcher.dispatchReady();
      }
      if (++found % BREATHE_EVERY === 0) await this.#breathe();
      letter = await this.cursor.next();
    }
    this.#beyondBound = letter;
    await dispatcher.dispatchAll();
    this.roster.endSweep();
    await this.#breathe();
    if (letter || this.#hasReachedTail) return;
    this.#hasReachedTail = true;
    this.roster.dropMissing(!this.options.selects);
  }

  async #breathe(): Promise<void> {
    this.roster.writeNotes();
    await this.options.observer.ready();
    await this.options.clock.yield();
  }

  async #consider(letter: BrowsedLetter): Promise<void> {
    const { table, selects, clock, ledger } = this.options;
    const now = clock.now();
    if (selects && !selects(letter, now)) return;
    const identity = identify(letter, letter.token);
    const known = this.roster.found(identity);
    if (known && !this.roster.meet(known)) return;
    const sighting = sightingOf(letter, known?.identity ?? identity);
    const member = known ?? (await this.roster.admit(sighting, this.#isOnQueue));
    if (!member) return;
    if (!known) this.schedule.arrived(now);
    if (!isDeadLetter(letter)) return this.#stays(member, sighting, member.tally, 'no-header');

    const { tally } = member;
    const rules = route(table, letter, now);
    const decision = decide(rules, tally);
    if (decision.kind === 'rest') return this.#stays(member, sighting, tally, decision.cause);
    if (decision.kind === 'discard' && ledger.wasRestored(fingerprintOf(identity))) {
      return this.#stays(member, sighting, tally, 'restored');
    }
    if (!isDue(tally, now, this.schedule.waitBetweenAttempts(table.control))) {
      if (tally.refusedBy !== undefined) this.#dispatcher.waitBehind(tally.refusedBy);
      return this.#stays(member, sighting, tally, undefined);
    }
    const isPut = decision.kind === 'put';
    this.#dispatcher.submit({
      sighting,
      action: isPut ? decision.action.kind : 'DISCARD',
      delivery: isPut ? deliveryOf(decision.action, letter) : undefined,
      ruling: { route: rules, rule: decision.rule, attempt: isPut ? decision.attempt : 1, tally },
    });
  }

  readonly #isOnQueue = async (identity: Identity) => (await this.cursor.lookUp(tokenOf(identity))) !== undefined;

  #record({ sighting, ruling }: Step, outcome: Outcome): void {
    const member = this.roster.find(sighting.identity);
    if (!member || !ruling) return;
    switch (outcome.kind) {
      case 'done':
        this.#behind--;
        this.schedule.worked();
        if (outcome.tally) return this.roster.moved(member, outcome.tally, outcome.attempt);
        return this.roster.depart(member, 'discarded');
      case 'in-doubt':
      case 'gone':
        this.#behind--;
        return this.roster.depart(member, outcome.kind === 'gone' ? 'gone' : 'inDoubt');
      case 'failed':
        return this.#usedAttempt(
          member,
          sighting,
          ruling,
          { putFailed: outcome.wasTried, refusedBy: outcome.refusedBy },
          outcome.attempt,
        );
      case 'held':
        return this.#usedAttempt(member, sighting, ruling, {
          putFailed: member.tally.putFailed,
          refusedBy: outcome.refusedBy,
        });
      case 'waits':
        return this.#stays(member, sighting, member.tally, undefined);
      case 'blocked':
        return this.#stays(member, sighting, member.tally, outcome.obstacle);
    }
  }

  #usedAttempt(
    member: Member,
    sighting: Sighting,
    ruling: Ruling,
    how: Pick<Tally, 'putFailed' | 'refusedBy'>,
    failure?: Attempt,
  ): void {
    const tally = afterFailure(member.tally, ruling.rule, this.options.clock.now(), how);
    const next = decide(ruling.route, tally);
    this.schedule.worked();
    this.#stays(member, sighting, tally, next.kind === 'rest' ? next.cause : undefined, failure);
  }

  /** The message remains on the queue: at rest, or with an attempt to come. */
  #stays(member: Member, sighting: Sighting, tally: Tally, rest: RestCause | undefined, failure?: Attempt): void {
    if (!rest) this.schedule.waits();
    else if (rest !== member.rest) this.options.observer.report({ type: 'rest', sighting, cause: rest });
    this.roster.update(member, sighting, tally, rest, failure);
  }
}
