import type { QueueManagerProcess } from '../../estate/process.js';
import type { AnyDesk, DeskMethod } from './estate.js';
import type { BackendSettings } from './backend.js';

/** A page that follows long work asks twice a second, so it hears why the process has ended before another starts. */
const RESTART_DELAY_MS = 3000;

/** A Desk in its queue manager's own process, which starts with the first request. */
export class RemoteDesk {
  readonly desk = new Proxy({} as AnyDesk, {
    get:
      (_, method: DeskMethod) =>
      (...args: unknown[]) =>
        this.#ask(method, args),
  });

  readonly #stop = new AbortController();
  /** One call lasts as long as the desk, so that its browses and runs are watched for a hang, and settle on a signal. */
  #keeping: Promise<void> | undefined;
  #end: { readonly error: unknown; readonly at: number } | undefined;

  constructor(
    private readonly process: QueueManagerProcess,
    private readonly settings: () => BackendSettings,
    private readonly timeoutMs: number | undefined,
  ) {}

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#keeping;
    await this.process.close();
  }

  async #ask(method: DeskMethod, args: unknown[]): Promise<unknown> {
    const { process, timeoutMs } = this;
    if (this.#end && performance.now() - this.#end.at < RESTART_DELAY_MS) throw this.#end.error;
    this.#keeping ??= process
      .call('keepDesk', this.settings(), { signal: this.#stop.signal, timeoutMs })
      .catch((error: unknown) => (this.#end = { error, at: performance.now() }))
      .then(() => (this.#keeping = undefined));
    return process.call('askDesk', { method, args });
  }
}
