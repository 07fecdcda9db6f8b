import { AuditError } from '../../src/engine/commit/audit.js';
import { tokenOf } from '../../src/engine/model/identity.js';
import { ClaimedError, JournalError } from '../../src/journal/errors.js';
import { MQ } from '../../src/message/symbols.js';
import { BackoutError, MqError, failedWith, isConnectionLost } from '../../src/mq/errors.js';
import { Link } from './link.js';
import { QMGR, nameOf } from './site.js';

/** Far more than any seed needs. A process that spins with no call would never let time pass. */
const MAX_WAITS = 300_000;

/** One run of one dlqh command, from its start to its end or its crash. */
export class Process {
  stopper = new AbortController();
  links: Link[] = [];
  isDead = false;
  /** It has had a connection, and is one that reconnects. */
  ridesOutOutages = false;
  /** Its first table has a WAIT that ends, so it does not wait for room on the audit queue. */
  isFinite = false;
  /** What its calls show of its latest pass. */
  pass = { number: 0 };
  /** It counts passes, and the runs of arrivals between them. */
  sweep = 0;
  /** The committed steps that it has heard of, and has yet to record. */
  answered = [];
  /** The targets that have been short of room in this pass. */
  paced = new Set();
  #died;
  #link;
  #isInPass = false;
  #waits = 0;

  /** `role` is `handler`, with a `table`; `move`, with `selects` and a `destination`; or `restore`. */
  constructor(
    readonly world,
    readonly name: string,
    settings,
  ) {
    Object.assign(this, settings);
    const { now, elapsed, sleep } = world.clock;
    this.startedAt = now();
    this.clock = {
      now,
      elapsed,
      sleep: (ms, signal) => this.#wait(sleep(ms, signal)),
      yield: () => this.#wait(sleep(0)),
    };
  }

  /** Whatever keeps its counts. */
  get memory() {
    return this.journal ?? this;
  }

  connect = () => {
    this.links.push((this.#link = new Link(this)));
    return this.#link.connect();
  };

  /** The second connection, to browse ahead on. */
  connectAgain = async () => {
    if (this.world.strikes(this.world.rates.secondRefused)) {
      this.world.fault('second connection refused', this.name);
      throw new MqError('MQCONNX', QMGR, MQ.MQRC_CHANNEL_NOT_AVAILABLE);
    }
    this.links.push(new Link(this, this.#link));
    return this.links.at(-1).connect();
  };

  swapTable(table) {
    this.world.hit(`path: reloaded ${this.#isInPass ? 'in a pass' : 'between passes'}`);
    this.world.log(`${this.name} reloads`);
    this.table = table;
    this.isReloading = false;
    this.#interrupted();
  }

  /** Its next pass starts at once, and goes on from this one. */
  #interrupted() {
    this.wasInterrupted = true;
    this.paidAt = undefined;
  }

  #wait(until) {
    if (++this.#waits > MAX_WAITS) this.world.fail('never stuck', `${this.name} spins`);
    if (!this.isDead) this.world.truth.tell('waits', this);
    return until;
  }

  observer = {
    report: (event) => this.isDead || this.#hear(event),
    ready: async () => this.#wait(undefined),
  };

  /** Resolves when the work has ended, or the process has crashed. */
  async run(work) {
    const { world } = this;
    world.processes.add(this);
    world.log(`${this.name} starts`);
    const died = new Promise((resolve) => (this.#died = resolve));
    await Promise.race([died, work().catch((error) => this.isDead || this.#exitWith(error))]);
    this.die();
    world.truth.tell('exited', this);
  }

  mayCrash(where, weight = 1) {
    if (!this.isDead && this.world.strikes(this.world.rates.crash * weight)) this.crash(where);
  }

  /** Its code may unwind after this, but can reach neither the queue manager nor the journal. */
  crash(where) {
    this.world.fault(`crash ${where}`, this.name);
    this.die();
  }

  hasRecorded() {
    for (const step of this.answered.splice(0)) step.isRecorded = true;
  }

  die() {
    this.isDead = true;
    this.world.processes.delete(this);
    for (const link of this.links) link.sever();
    this.#died();
  }

  #exitWith(error) {
    const { world } = this;
    world.log(`${this.name} exits: ${error.message}`);
    if (error instanceof JournalError && this.hasMetFullDisk) return world.hit('path: journal failed');
    if (error instanceof ClaimedError) return world.hit('path: restore lost its claim');
    if (error instanceof BackoutError) return;
    const isOutage = isConnectionLost(error) || (error instanceof AuditError && error.mayPass);
    if (isOutage && !this.ridesOutOutages) return;
    if (error instanceof AuditError && this.isFinite) return;
    if (failedWith(error, MQ.MQRC_GET_INHIBITED) && this.role !== 'handler') return;
    world.fail('never stuck', `${this.name} ended with ${error.stack}`);
  }

  #hear(event) {
    const { world, name } = this;
    const stayOf = ({ identity }) => world.truth.stayWith(tokenOf(identity));
    if (event.type === 'attempt') {
      world.truth.claimed(this, stayOf(event.attempt.step.ref), event.attempt);
    } else if (event.type === 'rest') {
      world.hit(`path: rests: ${event.cause}`);
      stayOf(event.ref).hasRested = true;
      world.log(`${name} says that ${stayOf(event.ref).subject.name} rests: ${event.cause}`);
    } else if (event.type === 'target') {
      world.hit(`path: target ${event.trouble}`);
    } else if (event.type === 'paced') {
      world.hit(`path: paced ${world.denied.includes('inquire') ? 'with no depth' : 'by its depth'}`);
      world.log(`${name} waits for room in ${nameOf(event.target)}`);
      this.paced.add(nameOf(event.target));
    } else if (event.type === 'pass-began') {
      this.#isInPass = true;
      this.paced.clear();
    } else if (event.type === 'pass-ended') {
      this.#isInPass = this.isReloading;
    } else if (['reconnected', 'paused', 'resumed'].includes(event.type)) {
      world.hit(`path: ${event.type}`);
      world.log(`${name} has ${event.type}`);
      this.#interrupted();
    } else if (event.type === 'interrupted') {
      if (event.error instanceof AuditError) world.hit('path: audit refused');
      world.log(`${name} is interrupted: ${event.error.message}`);
    }
  }
}
