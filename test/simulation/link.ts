import { MQ } from '../../src/message/symbols.js';
import { BackoutError, MqError } from '../../src/mq/errors.js';
import { CALLS } from './coverage.js';
import { disablingOnce, miscounting, passingTrouble, refusingOnce } from './faults.js';
import { reload } from './handlers.js';
import { QMGR } from './site.js';
import { Tap } from './tap.js';

/** Browses are most of all calls, and the rare calls need their share of the faults. */
const FAULT_WEIGHTS = { browse: 0.1, asyncPutCounts: 4, commit: 4, backout: 3, close: 4 };

/** Far more than any seed needs. A run that spins may never let time pass. */
const MAX_CALLS = 300_000;

const never = () => new Promise(() => {});

/** One connection's way to the queue manager. Each call takes time, and can meet a fault on either side. */
export class Link {
  #connection;
  isBroken = false;
  #isBusy = false;
  /** As in the adapter, it is the answer to every later call, and the work stays open until the process ends. */
  failedBackout;
  readonly #originals = new WeakMap();

  /** `first` is the link that this one browses ahead for. */
  constructor(
    private readonly process,
    private readonly first = undefined,
  ) {
    this.world = process.world;
    this.tap = new Tap(process, first?.tap);
  }

  async connect() {
    if (this.process.links.some((link) => link.failedBackout && !link.isBroken)) {
      this.world.fail('in order', `${this.process.name} connects while its own unit of work hides messages`);
    }
    const connect = async () => (this.#connection = await this.world.qm.connect());
    return this.#wrap(await this.#call({ connect }, 'connect', []));
  }

  /** The queue manager backs out the work of a connection that it loses. */
  sever() {
    this.isBroken = true;
    void this.#connection?.disconnect();
  }

  /** A connection or a queue, with every method that it has sent through `#call`. */
  #wrap(object) {
    const proxy = new Proxy(object, {
      get: (_, name: string) => {
        if (typeof object[name] !== 'function') return object[name];
        return async (...args) => {
          if (this.failedBackout) throw this.failedBackout;
          if (name === 'disconnect') return this.sever();
          const passFrom = name === 'openOutput' && args[1].context.passFrom;
          if (passFrom) args[1] = { ...args[1], context: { passFrom: this.#originals.get(passFrom) } };
          const result = await this.#call(object, name, args);
          return name.startsWith('open') ? this.#wrap(result) : result;
        };
      },
    });
    this.#originals.set(proxy, object);
    return proxy;
  }

  async #call(object, name, args) {
    const { world, process } = this;
    if (!(name in CALLS)) world.fail('simulator', `the call "${name}" is not listed in coverage.ts`);
    if (++world.calls > MAX_CALLS) world.fail('never stuck', `${process.name} makes calls without end`);
    if (this.#isBusy) world.fail('never lost', `${process.name} calls ${name} while another call is in flight`);
    this.#isBusy = true;
    if (name === 'get' && world.strikes(world.rates.reload)) {
      world.fault('reload');
      reload(world);
    }
    if (name === 'browse' && !Buffer.isBuffer(args[0].at)) this.tap.movesOn();
    await this.#travel('before', name);
    const answer = process.isDead || this.isBroken ? {} : await this.#make(object, name, args);
    await this.#travel('after', name);
    this.#isBusy = false;
    if (process.isDead) return never();
    if (name === 'commit') this.tap.commitAnswered(!this.isBroken);
    if (this.isBroken) this.tap.broke();
    if (this.failedBackout) throw this.failedBackout;
    if (this.isBroken) throw new MqError(CALLS[name], QMGR, MQ.MQRC_CONNECTION_BROKEN);
    if (answer.error) throw answer.error;
    return answer.result;
  }

  async #make(object, name, args) {
    const { world } = this;
    if (name === 'backout' && this.tap.hasOpenWork && world.strikes(world.rates.failedBackout)) {
      world.fault('backout failed', this.process.name);
      return { error: (this.failedBackout = new BackoutError(QMGR, MQ.MQRC_UNEXPECTED_ERROR)) };
    }
    const reason = passingTrouble(this.process, name, args);
    if (reason) return { error: new MqError(CALLS[name], QMGR, reason) };
    const backsOut = name === 'commit' && world.strikes(world.rates.backout);
    if (backsOut) world.fault('commit backed out', this.process.name);
    const act = async () => {
      const call = () => object[name](...args);
      if (name === 'put' && world.strikes(world.rates.refusal)) return refusingOnce(world, object.resolved.queue, call);
      if (name === 'asyncPutCounts' && world.strikes(world.rates.miscount)) return miscounting(world, call);
      if (name === 'get' && world.strikes(world.rates.disable)) return disablingOnce(world, call);
      if (!backsOut) return call();
      await object.backout();
      throw new MqError('MQCMIT', QMGR, MQ.MQRC_BACKED_OUT);
    };
    return this.tap.watch(object, name, args, act);
  }

  async #travel(side, name) {
    const { world, process } = this;
    const delayMs = world.random.between(0, world.latencyMs);
    if (side === 'before' || delayMs > 0) await world.clock.sleep(delayMs);
    const weight = FAULT_WEIGHTS[name] ?? 1;
    process.mayCrash(`${side} ${name}`, weight);
    if (this.isBroken) return;
    if (this.first && world.strikes(world.rates.secondBreak)) world.fault('second connection broken', process.name);
    else if (world.strikes(world.rates.break * weight)) world.fault(`break ${side} ${name}`, process.name);
    else return;
    this.sever();
  }
}
