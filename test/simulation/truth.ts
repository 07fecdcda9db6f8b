import { MQ } from '../../src/message/symbols.js';
import { sealedFor } from './checks/never-sealed-twice.js';
import { serialOf } from './messages.js';
import { AUDIT, DLQ, QMGR, isNameFor, isNameless, isTopic, nameOf } from './site.js';
import { routeOf } from './tables.js';

/** These say nothing of the message or its target. */
const UNIT_OF_WORK = [MQ.MQRC_BACKED_OUT, MQ.MQRC_SYNCPOINT_LIMIT_REACHED];
const NO_FAILURE = [MQ.MQRC_NONE, MQ.MQRC_OBJECT_CHANGED, ...UNIT_OF_WORK];

const destinationOf = ({ headers: [header] }) => header && `${header.destQ}@${header.destQMgr || QMGR}`;
const areMates = (a, b) => a.subject.group === b.subject.group && destinationOf(a) === destinationOf(b);

/**
 * What has really happened to each message, from the queue manager's events and the calls that reached it.
 * A subject is one message for all its life. A stay is one spell of it on the dead-letter queue. A try is one put of
 * it, or a failed open for it. A step is one committed move, discard or restore.
 */
export class Truth {
  /** By serial, from 1. */
  subjects = [undefined];
  steps = [];
  /** Each has any of the methods that `tell` is called with. */
  checkers = [];
  lastProgressAt = 0;
  readonly #stays = new Map();
  readonly #routes = new WeakMap();
  #captured;
  #found = 0;

  constructor(private readonly world) {
    world.qm.observe((event) => {
      if (this.#captured && ['put', 'arrived', 'left'].includes(event.type)) this.#captured.push(event);
      else this.#happened(event);
    });
  }

  get born() {
    return this.subjects.filter((subject) => subject?.stay);
  }

  /** The stays that have not ended. */
  get present() {
    return this.born.filter(({ place }) => place === DLQ).map(({ stay }) => stay);
  }

  tell(what, ...facts) {
    for (const checker of this.checkers) checker[what]?.(...facts);
  }

  /** The stays that are one group with this one, and are on the queue. It is itself the first. */
  groupOf(stay) {
    const isMate = ({ place, stay: other }) => place === DLQ && other !== stay && areMates(stay, other);
    return [stay, ...stay.subject.group.filter(isMate).map((mate) => mate.stay)];
  }

  isMixed = (process, group) =>
    new Set(
      group.map((stay) =>
        this.routeOf(process, stay)
          .map(({ key }) => key)
          .join(),
      ),
    ).size > 1;

  /** `family` is the list of its twins and `group` that of the messages with its GroupId. It joins both. */
  conceive({ md, bounces, isSealed, isCopy, group = [] }, family) {
    const serial = this.subjects.length;
    const subject = { serial, name: `m${serial}`, md, bounces, family, group, meetings: 0, tries: [], steps: [] };
    this.subjects.push(Object.assign(subject, { isSealed, isCopy }));
    family.push(subject);
    group.push(subject);
    return subject;
  }

  routeOf({ table }, stay) {
    if (!this.#routes.has(stay)) this.#routes.set(stay, new Map());
    const routes = this.#routes.get(stay);
    return routes.get(table) ?? routes.set(table, routeOf(table, stay)).get(table);
  }

  /** The highest RETRY that any version of the table has given this rule. */
  mostAttempts({ key }) {
    return Math.max(...this.world.tables.map(({ rules }) => rules.find((rule) => rule.key === key)?.attempts ?? 0));
  }

  stayWith = (token) => this.#stays.get(token.toString('hex'));

  /** The model answers a call before it returns, so the events of these moments are that call's. */
  during(call) {
    const events = (this.#captured = []);
    const answer = call();
    this.#captured = undefined;
    return { answer, events };
  }

  sighted(browsed) {
    const { stay } = this.subjects[serialOf(browsed)];
    this.#stays.set((stay.token = browsed.token.toString('hex')), stay);
    return stay;
  }

  met(process, stay, link, isAhead) {
    const { pass, sweep } = process;
    const earlier = stay.found.get(process);
    stay.subject.meetings++;
    if (stay.missedBy?.delete(process)) (stay.foundAgainAt ??= new Map()).set(process, this.world.clock.now());
    (stay.tables ??= new Set()).add(process.table);
    const order = this.#found++;
    const firstOrder = earlier?.pass.scan === pass.scan && earlier.token === stay.token ? earlier.firstOrder : order;
    // A pass drops what the second connection has browsed ahead, and the message that ended the last sweep.
    const { lastFound } = process;
    if (lastFound && lastFound.pass !== pass && lastFound.order === lastFound.firstOrder)
      Object.assign(lastFound, { isTaken: false, isDropped: pass.resumes });
    const isTaken = firstOrder !== order || !isAhead;
    const takenOrder = firstOrder !== order && earlier.isTaken ? earlier.takenOrder : order;
    stay.found.set(process, {
      isTaken,
      takenOrder,
      pass,
      sweep,
      order,
      firstOrder,
      position: pass.found,
      token: stay.token,
      link,
    });
    process.lastFound = stay.found.get(process);
    // The answer to a connection's last browse may never have come, and a reload drops the message past the bound.
    this.tell('met', process, stay, earlier?.token !== stay.token || earlier.link !== link || earlier.isDropped);
  }

  noteRefusal(stay, reason) {
    if (UNIT_OF_WORK.includes(reason)) stay.wasBackedOut = true;
  }

  tried(process, stay, target, reason, { asUser = undefined, isDeclined = false } = {}) {
    const { subject, token } = stay;
    const { world } = this;
    const name = nameOf(target);
    const route = process.table ? this.routeOf(process, stay) : [];
    const rules = route.filter((rule) => rule.isPut && isNameFor(subject, rule.target, name));
    const hasFailed = !isDeclined && !NO_FAILURE.includes(reason);
    if (process.table) this.#giveChances(process, hasFailed || isDeclined ? this.present : [stay], name);
    // The members of a group take over each other's counts.
    const meetings = subject.group.reduce((sum, member) => sum + member.meetings, 0);
    const attempt = { process, stay, token, target: name, reason, asUser, rules, meetings, hasFailed, isDeclined };
    Object.assign(attempt, { at: world.clock.now(), table: process.table, scan: process.pass.scan });
    world.log(`${process.name} puts ${subject.name} to ${name}${reason ? `: ${reason}` : ''}`);
    subject.tries.push(attempt);
    stay.tries.push(attempt);
    this.noteRefusal(stay, reason);
    if (hasFailed || isDeclined) this.lastProgressAt = attempt.at;
    if (reason) process.failedPut = { ...attempt, sharedBy: new Set() };
    this.tell('tried', attempt);
    return attempt;
  }

  /** A failed open that is an early try is never reported, but the messages behind it use their attempts. */
  openFailed(process, target, reason) {
    process.failedOpen = { target, reason };
    if (process.table) this.#giveChances(process, this.present, target);
  }

  /** An attempt needs a browse, a put of the message, or a refusal by its target. Those of one moment count once. */
  #giveChances(process, stays, target) {
    const now = this.world.clock.now();
    for (const stay of stays.filter(({ found }) => found.has(process))) {
      const isNew = stay.chance?.process !== process || stay.chance.target !== target || now - stay.chance.at > 250;
      if (!isNew || !this.routeOf(process, stay).some((rule) => rule.isPut && nameOf(rule.target) === target)) continue;
      stay.chance = { process, target, at: now };
      stay.subject.meetings++;
    }
  }

  /**
   * The engine reports an attempt. An MQOPEN names no message, so only the report can say whose a failed one was:
   * each is credited to one message, and only if the queue manager did refuse it.
   */
  claimed(process, stay, { step, outcome, mqReason, declined }) {
    const { world } = this;
    const { subject } = stay;
    const target = step.delivery?.target;
    const untrue = () => world.fail('true record', `${process.name} reports ${subject.name} as ${outcome}`, subject);
    if (outcome === 'in-doubt') return;
    if (outcome !== 'failed') {
      const real = step.action === 'RESTORE' ? stay.restore : stay.step;
      return (real?.process === process && real.put?.target === (target && nameOf(target))) || untrue();
    }
    if (declined) {
      if (!this.groupOf(stay).some((member) => sealedFor(member) === target.queue)) return untrue();
      world.hit('path: sealed body declined');
      return void (this.tried(process, stay, target, null, { isDeclined: true }).isClaimed = true);
    }
    const isSame = (failure) => failure?.target === nameOf(target) && failure.reason === mqReason && !failure.isClaimed;
    let real = stay.tries.findLast((attempt) => attempt.process === process);
    const { failedPut } = process;
    const isShared = isSame(failedPut) && failedPut.stay !== stay && areMates(failedPut.stay, stay);
    if (isShared && !failedPut.sharedBy.has(stay) && !process.failedOpen) {
      world.hit('path: failed with its group');
      real = this.tried(process, stay, target, mqReason, failedPut);
      process.failedPut = failedPut;
    } else if (!isSame(real)) {
      const wasRefused = isSame(process.failedOpen);
      if (!wasRefused && !isNameless(target) && !isTopic(target)) return untrue();
      world.hit(wasRefused ? 'path: open failed' : 'path: put declined');
      process.failedOpen = undefined;
      real = this.tried(process, stay, target, mqReason, { isDeclined: !wasRefused && isTopic(target) });
    }
    real.isClaimed = true;
    process.failedPut?.sharedBy.add(stay);
  }

  /** Turns the events of one of dlqh's commits into steps, and returns them. */
  committed(process, events, puts) {
    const { world } = this;
    const audits = events.filter(({ queue }) => queue === AUDIT).map(({ message }) => message);
    const bySubject = new Map();
    for (const event of events.filter(({ queue }) => queue !== AUDIT)) {
      const subject = this.subjects[serialOf(event.message)];
      if (!bySubject.has(subject)) bySubject.set(subject, { process, subject, stay: subject.stay, arrivals: [] });
      if (event.type === 'left') bySubject.get(subject).wasGot = true;
      else bySubject.get(subject).arrivals.push(event);
    }
    const steps = [...bySubject.values()];
    const position = ({ subject }) => puts.findIndex(({ stay }) => stay.subject === subject);
    steps.sort((a, b) => position(a) - position(b));
    for (const step of steps) step.group = this.groupOf(step.stay);
    for (const step of steps) {
      const kind = step.arrivals.length === 0 ? 'discarded' : step.wasGot ? 'moved' : 'restored';
      Object.assign(step, { kind, put: puts[position(step)], pass: process.pass, at: world.clock.now() });
      step.sweep = process.sweep;
      world.log(`${process.name} commits: ${step.subject.name} ${kind}${step.put ? ` to ${step.put.target}` : ''}`);
      this.tell('stepped', step);
      this.tell(kind, step);
      this.#apply(step);
    }
    if (steps.length > 1) world.hit('path: batch of several');
    this.lastProgressAt = world.clock.now();
    this.tell('committed', process, steps, audits);
    return steps;
  }

  #apply(step) {
    const { kind, subject, stay, arrivals } = step;
    this.steps.push(step);
    subject.steps.push(step);
    stay[kind === 'restored' ? 'restore' : 'step'] = step;
    if (kind === 'discarded') return void (subject.place = 'discarded');
    const [{ queue, message }] = arrivals;
    subject.headers = stay.headers.slice(message.length === stay.message.length ? 0 : 1);
    this.#arrive(subject, queue, message);
  }

  #arrive(subject, queue, message) {
    subject.place = queue;
    if (queue !== DLQ) return this.tell('delivered', queue);
    subject.stay = { subject, message, headers: subject.headers, previous: subject.stay, tries: [], found: new Map() };
    subject.stay.arrivedAt = this.lastProgressAt = this.world.clock.now();
  }

  /** What others did: the senders, the consumers and the queue manager itself. */
  #happened({ type, queue, message }) {
    const subject = this.subjects[serialOf(message)];
    if (!subject) return;
    this.world.log(`${subject.name} ${type}: ${queue}`);
    if (type === 'arrived') return this.#arrive(subject, queue, message);
    subject.place = type === 'left' ? 'consumed' : type;
    if (type !== 'left') this.world.hit(type === 'expired' ? 'path: expired' : 'path: dropped by a restart');
  }
}
