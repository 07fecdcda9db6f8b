import cliProgress, { type GenericFormatter, SingleBar } from 'cli-progress';
import ms from 'ms';
import { count } from '../text/text.js';

/** Work that is over sooner than this shows no bar. */
const SHOW_AFTER_MS = 500;

const DRAW_EVERY_MS = 200;

/** The rate is that of about the last few seconds, because pacing can change it a hundredfold. */
const RATE_WINDOW_MS = 5000;

/** The terminal echoes Ctrl-C after the line. If that wrapped, the bar would be left behind. */
const SPARE_COLUMNS = 3;

/** In a narrow terminal the figures come before the picture. */
const format: GenericFormatter = (options, { progress, maxWidth }, { text }: { text: string }) => {
  const line = `[${cliProgress.Format.BarFormat(progress, options)}] ${text}`;
  const room = maxWidth - SPARE_COLUMNS;
  return line.length <= room ? line : text.slice(0, room);
};

interface ProgressSample {
  readonly at: number;
  readonly done: number;
}

/** Done, total, rate and time left, on one line of a terminal. Hide it before writing anything else there. */
export class ProgressBar {
  readonly #bar: SingleBar;
  #isShown = false;
  #drawnAt = -Infinity;
  #window: { older: ProgressSample; newer: ProgressSample } | undefined;

  constructor(
    stream: NodeJS.WritableStream,
    private readonly now: () => number,
  ) {
    this.#bar = new SingleBar({
      stream,
      format,
      barsize: 20,
      clearOnComplete: true,
      linewrap: true,
      // Only `update` draws. A stalled terminal blocks a write, and the bar's own timer could fire in a unit of work.
      fps: 1 / 86_400,
    });
  }

  update(done: number, total: number | undefined): void {
    const sample = { at: this.now(), done };
    this.#window ??= { older: sample, newer: sample };
    if (sample.at - this.#window.newer.at >= RATE_WINDOW_MS)
      this.#window = { older: this.#window.newer, newer: sample };
    const { older } = this.#window;
    if (total === undefined || sample.at - older.at < SHOW_AFTER_MS) return;
    if (this.#isShown && Math.abs(sample.at - this.#drawnAt) < DRAW_EVERY_MS) return;
    this.#drawnAt = sample.at;

    const perSecond = (1000 * (done - older.done)) / (sample.at - older.at);
    const left = perSecond > 0 ? `, ${ms(1000 * Math.max(1, Math.ceil((total - done) / perSecond)))} left` : '';
    const text = `${count(done)} of ${count(total)}, ${count(Math.round(perSecond))} a second${left}`;
    if (!this.#isShown) this.#bar.start(total, done, { text });
    this.#isShown = true;
    this.#bar.setTotal(total);
    this.#bar.update(done, { text });
    this.#bar.render();
  }

  hide(): void {
    if (this.#isShown) this.#bar.stop();
    this.#isShown = false;
  }

  finish(): void {
    this.hide();
    this.#window = undefined;
  }
}
