import type { HandleEvent } from '../../estate/operations.js';
import type { ProcessError } from '../../estate/process.js';
import type { ServiceListener } from '../../estate/service.js';
import type { Notice } from '../../ops/context.js';
import { withFlags } from '../text/flags.js';
import type { Sinks } from '../text/sink.js';
import { printable } from '../text/text.js';

/** Starts each line with the queue manager, and the queue, that it is about. */
const named = (text: string, ...place: readonly (string | undefined)[]): string => {
  const name = printable(place.filter(Boolean).join(' '));
  return name ? text.replace(/^/gm, () => `${name}: `) : text;
};

export const noticeText = (qmgr: string, { text, details = [] }: Omit<Notice, 'code'>, queue?: string): string =>
  named(
    [text, ...details.map((line) => `  ${line}`)].map((line) => printable(withFlags(line))).join('\n'),
    qmgr,
    queue,
  );

/** The log of `serve`. */
export class ServiceLog implements ServiceListener {
  constructor(
    private readonly sinks: Sinks,
    private readonly options: { readonly json: boolean; readonly stop: AbortSignal },
  ) {}

  async report(qmgr: string, queue: string, event: HandleEvent): Promise<void> {
    if (event.type !== 'lines') return;
    const { json, stop } = this.options;
    const sink = this.sinks[event.stream];
    sink.line(json && event.stream === 'out' ? event.text : named(event.text, qmgr, queue));
    await sink.drained(stop);
  }

  failed(
    qmgr: string,
    queue: string | undefined,
    { problem, advice }: ProcessError,
    retry: number | 'reload' | 'never',
  ) {
    const next =
      typeof retry === 'number'
        ? ` Trying again in ${Math.ceil(retry / 1000)} s.`
        : { reload: ' The password is not tried again until a reload (SIGHUP).', never: '' }[retry];
    const text = problem.replace(/\.?$/, '.') + next;
    this.sinks.err.line(this.sinks.err.palette.yellow(noticeText(qmgr, { text, details: advice }, queue)));
  }
}
