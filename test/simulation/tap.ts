import { serialOf } from './messages.js';
import { AUDIT, DLQ, nameOf } from './site.js';

/** Stands at the queue manager's end of one connection, and tells the Truth what its calls really did. */
export class Tap {
  /** The handles that have browsed from the head. */
  readonly #cursors = new WeakSet();
  readonly #users = new WeakMap();
  /** The messages got and the puts made in the open unit of work. */
  #held = [];
  #puts = [];
  #committed;
  #isAtTail = false;

  constructor(private readonly process) {
    this.world = process.world;
    this.truth = process.world.truth;
  }

  /** Makes a call, and returns its `result` or its `error`. */
  async watch(object, name, args, act) {
    const { world, process } = this;
    const { answer, events } = this.truth.during(act);
    const { result, error } = await answer.then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
    if (error && name !== 'put') world.log(`${process.name} ${error.message}`);
    if (name === 'inquireQueue' && args[0] === DLQ) process.knownDepth = result?.depth;
    else if (name === 'browse' && !error) this.#browsed(object, args[0], result);
    else if (name === 'get') this.#got(args[0], result, error);
    else if (name === 'openOutput') this.#opened(args[0], args[1], result, error);
    else if (name === 'put') for (const event of events) this.#put(object, event);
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

  #browsed(handle, { at }, browsed) {
    const { world, process, truth } = this;
    const stay = browsed && truth.sighted(browsed);
    if (typeof at !== 'string') return browsed || truth.tell('missed', process, truth.stayWith(at));
    const resumes = process.pass.number > 0 && !this.#cursors.has(handle);
    if (at === 'first') {
      this.#cursors.add(handle);
      process.pass = {
        number: process.pass.number + 1,
        // A pass that an outage has cut short goes on after it.
        beganAt: resumes ? process.pass.beganAt : world.clock.now(),
        bound: process.knownDepth ?? 0,
        found: 0,
        refusing: new Set(),
      };
      if (browsed) world.log(`${process.name} begins pass ${process.pass.number}`);
    }
    if (!this.#cursors.has(handle)) return;
    if (this.#isAtTail || (at === 'first' && !resumes)) process.sweep++;
    this.#isAtTail = !stay;
    if (!stay) return void (process.pass.bound = 0);
    if (process.pass.found++ === process.pass.bound && process.pass.bound > 0) process.sweep++;
    if (process.role === 'handler') truth.met(process, stay, this);
  }

  #got(token, message, error) {
    const { world, process, truth } = this;
    const stay = truth.stayWith(token);
    if (error) return truth.noteRefusal(stay, error.reason);
    world.log(`${process.name} gets ${stay.subject.name}${message ? '' : ': not there'}`);
    if (!message) return world.hit('path: get found nothing');
    this.#held.push(stay);
    stay.got = { expiry: message.md.integer('expiry'), at: world.clock.now() };
    if ([...world.processes].some((other) => other !== process && other.role === 'handler')) stay.isDisturbed = true;
    truth.tell('got', process, stay);
  }

  #opened(target, { alternateUser }, output, error) {
    if (output) return void this.#users.set(output, alternateUser);
    this.process.failedOpen = { target: nameOf(target), reason: error.reason };
  }

  #put(output, { target, message, reason }) {
    const { world, process, truth } = this;
    if (target.queue === AUDIT) {
      if (reason) for (const stay of this.#held.slice(-1)) truth.noteRefusal(stay, reason);
      return;
    }
    const subject = truth.subjects[serialOf(message)];
    if (!subject) return world.fail('never altered', `${process.name} put a message that nobody sent`);
    if (reason) world.hit('path: put failed');
    this.#puts.push(truth.tried(process, subject.stay, target, reason, { asUser: this.#users.get(output) }));
  }
}
