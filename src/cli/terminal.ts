import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { type Palette, paletteFor } from '../report/text.js';

/** One of the two output streams. Once its reader has gone, what is written to it is dropped. */
export class Output {
  readonly palette: Palette;
  readonly isTerminal: boolean;
  readonly #closing = new AbortController();
  #stampsLines = false;

  constructor(readonly stream: NodeJS.WriteStream) {
    this.isTerminal = stream.isTTY;
    this.palette = paletteFor(this.isTerminal && stream.hasColors());
    stream.on('error', () => this.#closing.abort());
  }

  get columns(): number {
    return this.isTerminal ? this.stream.columns || 80 : Infinity;
  }

  /** Aborted when the stream can no longer be written, as after `dlqh … | head`. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  write(data: string | Uint8Array): void {
    if (!this.closed.aborted) this.stream.write(data);
  }

  /** Off a terminal, each line starts with the time in UTC from now on. */
  stampLines(): void {
    this.#stampsLines = !this.isTerminal;
  }

  line(text = ''): void {
    this.write(`${this.#stampsLines ? text.replace(/^/gm, `${new Date().toISOString()} `) : text}\n`);
  }

  /** Resolves when a slow reader has caught up, or on `signal`. Await it between bursts, so that memory stays flat. */
  async drained(signal?: AbortSignal): Promise<void> {
    if (this.closed.aborted || !this.stream.writableNeedDrain) return;
    await once(this.stream, 'drain', signal && { signal }).catch(() => undefined);
  }
}

/** What a command has of the world around it. Results go to `out`; progress and problems to `err`. */
export interface Terminal {
  readonly out: Output;
  readonly err: Output;
  readonly input: Readable & { readonly isTTY?: boolean };
  readonly env: NodeJS.ProcessEnv;
  /** Whether someone is there to answer a question. */
  readonly canAsk: boolean;
}

export function openTerminal(): Terminal {
  return {
    out: new Output(process.stdout),
    err: new Output(process.stderr),
    env: process.env,
    get input() {
      return process.stdin;
    },
    get canAsk() {
      return process.stdin.isTTY && process.stderr.isTTY;
    },
  };
}
