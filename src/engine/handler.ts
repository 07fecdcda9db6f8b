import { MQ } from '../message/symbols.js';
import type { Connect, Connection } from '../mq/connection.js';
import type { Reading } from '../mq/cursor.js';
import { failedWith } from '../mq/errors.js';
import { bytesToRoute } from '../rules/route.js';
import type { Totals } from './events.js';
import { ReadAhead } from './read-ahead.js';
import { Roster } from './roster.js';
import { type ScanOptions, Scanner } from './scanner.js';
import { Schedule } from './schedule.js';
import { type Session, openSession } from './session.js';

/** A waiting browse cannot be interrupted, so this is how long a stop can go unnoticed. */
const MAX_WAIT_MS = 500;

export interface HandlerOptions extends ScanOptions, Reading {
  /** One pass, whatever WAIT says. */
  readonly once: boolean;
  /** Makes a second connection, to browse ahead on. */
  readonly connect?: Connect | undefined;
}

export type Ending = 'once' | 'quiet' | 'stopped' | 'limit' | 'get-disabled';

/** Applies a table to a queue: pass after pass, with the arrivals in between. */
export class Handler {
  readonly #roster: Roster;
  readonly #schedule = new Schedule();

  constructor(private readonly options: HandlerOptions) {
    this.#roster = new Roster(options.ledger, options.clock);
  }

  /** However it ends, no unit of work is left open. The caller disconnects. */
  async serve(connection: Connection, queue: string): Promise<Ending> {
    const { connect, batchSize, origin, appetite } = this.options;
    const reading: Reading = {
      origin,
      appetite: (letter) => Math.max(appetite?.(letter) ?? 0, bytesToRoute(this.options.table, letter)),
    };
    let cursor: ReadAhead | undefined;
    try {
      const session = await openSession(connection, queue, { audit: this.options.audit, gets: true });
      cursor = await ReadAhead.open(session, { connect, distance: 2 * batchSize, reading });
      return await this.#scan(session, new Scanner(session, cursor, this.#roster, this.#schedule, this.options));
    } catch (error) {
      // Operators stop handlers this way.
      if (failedWith(error, MQ.MQRC_GET_INHIBITED)) return 'get-disabled';
      throw error;
    } finally {
      await cursor?.close();
      this.#roster.writeNotes();
    }
  }

  totals(): Totals {
    return this.#roster.totals();
  }

  async #scan(session: Session, scanner: Scanner): Promise<Ending> {
    const { once, stop } = this.options;
    while (!scanner.isFinished) {
      await scanner.pass(once);
      const ending = once ? 'once' : await this.#betweenPasses(session, scanner);
      if (ending && !stop.aborted) return ending;
    }
    return stop.aborted ? 'stopped' : 'limit';
  }

  async #betweenPasses(session: Session, scanner: Scanner): Promise<Ending | undefined> {
    const { clock, table } = this.options;
    let waitMs = 0;
    while (!scanner.isFinished) {
      const isIdle = !(await scanner.arrivals(waitMs)) && waitMs > 0;
      if (isIdle) await session.outputs.closeAll();
      const next = this.#schedule.next(clock.now(), table.control);
      const { roomInMs } = scanner;
      if (next.kind !== 'listen' && roomInMs === Infinity) return next.kind === 'end' ? 'quiet' : undefined;
      if (next.kind !== 'listen') scanner.windDown();
      waitMs = Math.min(next.kind === 'listen' ? next.forMs : Infinity, roomInMs, MAX_WAIT_MS);
    }
    return undefined;
  }
}
