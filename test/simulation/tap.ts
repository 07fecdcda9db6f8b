import { BYTES_TO_FIND_A_PART } from '../../src/engine/scan/finder.js';
import { serialOf } from './messages.js';
import { AUDIT, DLQ, nameOf } from './site.js';

/** Stands at the queue manager's end of one connection, and tells the Truth what its calls really did. */
export class Tap {
  #hasBegunPass = false;
  readonly #users = new WeakMap();
  /** The messages got and the puts made in the open unit of work. */
  #held = [];
  #puts = [];
  #committed;
  #isAtTail = false;
  /** Takes back the meeting that the cursor's latest browse made. */
  #unmeet;

  /** `first` is the tap of the connection that this one browses ahead for. */
  constructor(
    private readonly process,
    private readonly first = undefined,
  ) {
    this.world = process.world;
    this.truth = process.world.truth;
  }

  get hasOpenWork() {
    return this.#held.length + this.#puts.length > 0;
  }

  /** Makes a call, and returns its `result` or its `error`. */
  async watch(object, name, args, act) {
    const { world, process } = this;
    if (name === 'commit' || name === 'backout') this.truth.tell('endsWork', this, process, name === 'commit');
    const { answer, events } = this.truth.during(act);
    const { result, error } = await answer.then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
    if (error && name !== 'put') world.log(`${process.name} ${error.message}`);
    if (name === 'inquireQueue' && args[0] === DLQ) process.knownDepth = result?.depth;
    else if (name === 'browse' && !error) this.#browsed(args[0], result);
    else if (name === 'get') this.#got(args[0], result, error);
    else if (name === 'openOutput') this.#opened(args[0], args[1], result, error);
    else if (name === 'put') for (const event of events) this.#put(object, event, args[1] === 'async', error);
    else if (name === 'asyncPutCounts') this.truth.tell('counted', this, result);
    else if (name === 'commit' && !error) this.#committed = this.truth.committed(process, events, this.#puts);
    if (name === 'commit' && error) for (const stay of this.#held) stay.wasBackedOut = true;
    if (name === 'commit' || name === 'backout') [this.#held, this.#puts] = [[], []];
    return { result, error };
  }

  /** The commit's call returns, with the queue manager's answer or without it. */
  commitAnswered(hasAnswer) {
    const { world, process } = this;
    if (hasAnswer) process.answered = this.#committed ?? [];
    else world.hit(`path: in doubt and ${this.#committed ? '' : 'not '}committed`);
    if (!hasAnswer) for (const stay of this.#held) stay.isDisturbed = true;
    if (!process.journal) process.hasRecorded();
    this.#committed = undefined;
  }

  /** The cursor moves on, so the handler has had the message that it was on. */
  movesOn() {
    this.#unmeet = undefined;
  }

  /** A second connection has broken while it read a message, so the handler has not found that one. */
  broke() {
    if (this.first) this.#unmeet?.();
    this.movesOn();
  }

  #browsed({ at, maxBytes }, browsed) {
    const { world, process, truth } = this;
    const stay = browsed && truth.sighted(browsed);
    // A paused handler, a count, and a second connection that finds its place have no interest in the message.
    if (maxBytes === 0 && (typeof at === 'string' || this.first)) return;
    if (maxBytes === BYTES_TO_FIND_A_PART) return world.hit('path: looked past the pass for a group');
    if (this.first && at === 'next') world.hit('path: browsed ahead');
    const main = this.first ?? this;
    if (typeof at !== 'string') return browsed || truth.tell('missed', process, truth.stayWith(at));
    const resumes = process.pass.number > 0 && (!this.#hasBegunPass || process.wasInterrupted);
    if (at === 'first') {
      this.#hasBegunPass = true;
      process.wasInterrupted = false;
      process.pass = {
        number: process.pass.number + 1,
        // A pass that an outage has cut short goes on after it.
        beganAt: resumes ? process.pass.beganAt : world.clock.now(),
        resumes,
        scan: resumes || !process.pass.scan ? {} : process.pass.scan,
        bound: process.knownDepth ?? 0,
        found: 0,
      };
      if (browsed) world.log(`${process.name} begins pass ${process.pass.number}`);
    }
    // When the second connection fails, the first passes over what that one has found.
    const earlier = stay?.found.get(process);
    if (earlier?.pass === process.pass && earlier.token === stay.token) return world.hit('path: browsed again');
    if (at === 'first' ? !resumes : main.#isAtTail) process.sweep++;
    main.#isAtTail = !stay;
    if (!stay) return void (process.pass.bound = process.knownDepth = 0);
    if (process.pass.found++ === process.pass.bound && process.pass.bound > 0) process.sweep++;
    if (process.role !== 'handler') return;
    truth.met(process, stay, main, main !== this);
    this.#unmeet = () => (earlier ? stay.found.set(process, earlier) : stay.found.delete(process));
  }

  #got(token, message, error) {
    const { world, process, truth } = this;
    const stay = truth.stayWith(token);
    if (error) return truth.noteRefusal(stay, error.reason);
    world.log(`${process.name} gets ${stay.subject.name}${message ? '' : ': not there'}`);
    if (!message) (stay.missedBy ??= new Set()).add(process);
    if (!message) return world.hit('path: get found nothing');
    this.#held.push(stay);
    (stay.gotBy ??= new Set()).add(process);
    stay.got = { expiry: message.md.integer('expiry'), at: world.clock.now() };
    if ([...world.processes].some((other) => other !== process && other.role === 'handler')) stay.isDisturbed = true;
    truth.tell('got', process, stay);
  }

  #opened(target, { alternateUser }, output, error) {
    if (output) return void this.#users.set(output, alternateUser);
    this.truth.openFailed(this.process, nameOf(target), error.reason);
  }

  #put(output, { target, message, reason }, isAsync, error) {
    const { world, process, truth } = this;
    if (target.queue === AUDIT) {
      if (reason) for (const stay of this.#held.slice(-1)) truth.noteRefusal(stay, reason);
      return;
    }
    const subject = truth.subjects[serialOf(message)];
    if (!subject) return world.fail('never altered', `${process.name} put a message that nobody sent`);
    if (error) world.hit('path: put failed');
    process.failedOpen = undefined;
    // Nobody can tell whose asynchronous put failed, so that is no failure of this message and justifies nothing.
    const attempt = truth.tried(process, subject.stay, target, error ? reason : 0, { asUser: this.#users.get(output) });
    const isLost = reason !== 0 && !error;
    if (isLost) world.log(`${process.name} is not told that the put of ${subject.name} failed: ${reason}`);
    this.#puts.push(attempt);
    truth.tell('put', this, attempt, { isAsync, isLost, isRefused: error !== undefined });
  }
}
