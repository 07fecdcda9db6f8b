import { useEffect, useState } from 'preact/hooks';
import uPlot from 'uplot';
import type { Chart } from '../../http/api-types.js';
import type { Query } from '../address.js';
import { count, time } from '../format.js';
import { useSize } from '../hooks.js';
import { setFilter } from '../parts/filters.js';
import { Empty } from '../parts/states.js';
import type { CauseColours } from './palette.js';

const DAY_MS = 86_400_000;

/** A canvas cannot follow the theme, so these greys suit both. */
const AXIS = { stroke: '#7d8795', font: '11px Inter, system-ui, sans-serif', ticks: { show: false }, gap: 4 };
const GRID = { stroke: '#7d879526', width: 1 };

const iso = (ms: number) => new Date(ms).toISOString();

const brief = (typed: string) => typed.replace(/^\d{4}-(.{5})T(.{5}).*Z$/, '$1 $2');

const setPeriod = (since?: string, until?: string) => setFilter({ 'dead-since': since, 'dead-until': until });

export function TimeChart({ chart, query, palette }: { chart: Chart | null; query: Query; palette: CauseColours }) {
  const [hovered, setHovered] = useState<number | null>(null);
  const [since, until] = [query['dead-since'], query['dead-until']];
  return (
    <section class="card chart" aria-label="When they were dead-lettered">
      <div class="row card-head">
        <h2>When (UTC)</h2>
        <span class="muted push cut">
          {chart && hovered !== null
            ? `${time(iso(chart.startMs + hovered * chart.stepMs))} · ${count(totalAt(chart.series, hovered))}`
            : since && until
              ? `${brief(since)} to ${brief(until)}`
              : 'Drag to select a period'}
        </span>
        {(since ?? until) && (
          <button class="link" onClick={() => setPeriod()}>
            All time
          </button>
        )}
      </div>
      {chart ? (
        <Plot chart={chart} palette={palette} since={since} until={until} onHover={setHovered} />
      ) : (
        <Empty title="Nothing to chart">No message that matches says when it was dead-lettered.</Empty>
      )}
    </section>
  );
}

const totalAt = (series: Chart['series'], bucket: number) =>
  series.reduce((sum, { counts }) => sum + (counts[bucket] ?? 0), 0);

interface Props {
  chart: Chart;
  palette: CauseColours;
  since: string | undefined;
  until: string | undefined;
  onHover: (bucket: number | null) => void;
}

function Plot({ chart, palette, since, until, onHover }: Props) {
  const { ref, width, height } = useSize();
  useEffect(() => {
    if (!ref.current || width === 0) return undefined;
    const plot = draw(ref.current, { width, height }, { chart, palette, since, until, onHover });
    return () => plot.destroy();
  }, [JSON.stringify(chart), width, height, since, until]);
  return <div ref={ref} class="plot" role="img" aria-label="Messages over time. From and Until select a period." />;
}

function draw(parent: HTMLElement, size: { width: number; height: number }, props: Props): uPlot {
  const { startMs, stepMs, series } = props.chart;
  const buckets = series[0]?.counts.length ?? 0;
  const startOf = (bucket: number) => startMs + bucket * stepMs;
  const bucketAt = (plot: uPlot, left: number) =>
    Math.max(0, Math.min(buckets - 1, Math.floor((plot.posToVal(left, 'x') - startMs) / stepMs)));
  const starts = Array.from({ length: buckets }, (_, bucket) => startOf(bucket));
  // Each layer is as tall as itself and those under it, and the tallest is drawn first.
  const layers = series
    .map(({ cause }, index) => ({ cause, tops: starts.map((_, at) => totalAt(series.slice(0, index + 1), at)) }))
    .reverse();
  const paths = uPlot.paths.bars?.({ size: [0.86, Infinity], align: 1 });

  const shadePeriod = (plot: uPlot) => {
    const [from, to] = [props.since, props.until].map((text) => (text?.endsWith('Z') ? Date.parse(text) : NaN));
    if (!from || !to) return;
    const at = (ms: number) => plot.valToPos(Math.max(startMs, Math.min(startOf(buckets), ms)), 'x');
    plot.setSelect({ left: at(from), width: at(to) - at(from), top: 0, height: plot.over.clientHeight }, false);
  };
  const choosePeriod = (plot: uPlot) => {
    const { left, width } = plot.select;
    if (width > 0) setPeriod(iso(startOf(bucketAt(plot, left))), iso(startOf(bucketAt(plot, left + width) + 1) - 1));
  };
  const hover = (plot: uPlot) => {
    const { left = -1 } = plot.cursor;
    props.onHover(left < 0 ? null : bucketAt(plot, left));
  };

  const options: uPlot.Options = {
    ...size,
    ms: 1,
    tzDate: (ms) => uPlot.tzDate(new Date(ms), 'Etc/UTC'),
    padding: [10, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 3 } },
    scales: { x: { range: [startMs, startOf(buckets)] }, y: { range: (_, __, most) => [0, Math.max(1, most)] } },
    axes: [
      {
        ...AXIS,
        size: 26,
        space: 84,
        grid: { show: false },
        values: (_, ticks, _axis, _space, step) => ticks.map((ms, index) => tick(ms, step, index === 0)),
      },
      {
        ...AXIS,
        size: 46,
        space: 32,
        grid: GRID,
        incrs: [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]),
        values: (_, ticks) => ticks.map((value) => value.toLocaleString('en-US', { notation: 'compact' })),
      },
    ],
    series: [
      {},
      ...layers.map(({ cause }) => ({ paths, width: 0, fill: props.palette.colourOf(cause), points: { show: false } })),
    ],
    hooks: { ready: [shadePeriod], setSelect: [choosePeriod], setCursor: [hover] },
  };
  return new uPlot(options, [starts, ...layers.map(({ tops }) => tops)], parent);
}

function tick(ms: number, stepMs: number, isFirst: boolean): string {
  const date = (parts: Intl.DateTimeFormatOptions) =>
    new Date(ms).toLocaleDateString('en-GB', { month: 'short', timeZone: 'UTC', ...parts });
  if (stepMs >= 28 * DAY_MS) return date({ year: 'numeric' });
  const [day, clock] = [date({ day: 'numeric' }), iso(ms).slice(11, stepMs < 60_000 ? 19 : 16)];
  return ms % DAY_MS === 0 ? day : isFirst ? `${day} ${clock}` : clock;
}
