import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { whyUnavailable } from '../stand-in/build.js';
import { type Case, type Findings, MEGABYTE, shown } from './case.js';
import { CASES } from './cases/index.js';
import type { Measurement } from './rig.js';

const USAGE = `Usage: npm run bench -- [--scale FRACTION] [all | CASE...]
A name also chooses the cases that start with it and a hyphen. --scale shrinks the work, and then no target is judged.
By default: ${CASES.flatMap(({ name, isLong }) => (isLong ? [] : name)).join(' ')}
By name: ${CASES.flatMap(({ name, isLong }) => (isLong ? name : [])).join(' ')}`;

const COLUMNS: Record<string, (measurement: Measurement) => string> = {
  seconds: ({ seconds }) => shown(seconds, 1),
  'msgs/s': ({ perSecond }) => shown(perSecond, perSecond < 100 ? 1 : 0),
  'calls/msg': ({ callsEach }) => shown(callsEach, 2),
  'trips/msg': ({ roundTripsEach }) => shown(roundTripsEach, 2),
  'CPU µs/msg': ({ cpuMicrosEach }) => shown(cpuMicrosEach),
  'peak MB': ({ peakBytes }) => shown(peakBytes / MEGABYTE),
};

const row = (label: string, cells: string[]) => label.padEnd(24) + cells.map((cell) => cell.padStart(12)).join('');

/** Returns the exit status: 1 if a case failed or missed a target, 2 for bad usage. */
export async function main(args: string[]): Promise<number> {
  let request: ReturnType<typeof readRequest>;
  try {
    request = readRequest(args);
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    return 2;
  }
  const { cases, scale } = request;
  const machine = `${process.platform} ${process.arch}, ${availableParallelism()} cores, Node ${process.version}`;
  console.log(`The queue manager is a model. ${machine}, load ${shown(loadavg()[0], 1)}.`);
  const faulty = [];
  for (const { name, run } of cases) {
    try {
      const findings = await run((full, least = 1) => Math.max(least, Math.round(full * scale)));
      print(name, findings, scale === 1);
      if (scale === 1 && findings.figures.some(({ target }) => target && !target.isMet)) faulty.push(name);
    } catch (error) {
      console.log(`\n${name}\n  FAILED: ${error.message}`);
      faulty.push(name);
    }
  }
  const success = scale === 1 ? 'Every target was met.' : 'Every case ran. At this scale no target is judged.';
  console.log(`\n${faulty.length > 0 ? `Failed, or missed a target: ${faulty.join(' ')}` : success}`);
  return faulty.length > 0 ? 1 : 0;
}

function readRequest(args: string[]): { cases: Case[]; scale: number } {
  if (whyUnavailable) throw new Error(`The benchmark cannot run: ${whyUnavailable}.`);
  const options = { scale: { type: 'string', default: '1' } } as const;
  const { values, positionals: words } = parseArgs({ args, options, allowPositionals: true });
  const scale = Number(values.scale);
  if (!(scale > 0 && scale <= 1)) throw new Error('--scale takes a number above 0, up to 1.');
  const chooses = (word: string, { name }: Case) => word === 'all' || `${name}-`.startsWith(`${word}-`);
  const unknown = words.find((word) => !CASES.some((each) => chooses(word, each)));
  if (unknown !== undefined) throw new Error(`There is no case called ${unknown}.`);
  const isChosen = (each: Case) => (words.length > 0 ? words.some((word) => chooses(word, each)) : !each.isLong);
  return { cases: CASES.filter(isChosen), scale };
}

function print(name: string, { measurements, figures }: Findings, judges: boolean): void {
  console.log(`\n${measurements ? row(name, Object.keys(COLUMNS)) : name}`);
  for (const [label, measurement] of Object.entries(measurements ?? {})) {
    console.log(
      row(
        `  ${label}`,
        Object.values(COLUMNS).map((cell) => cell(measurement)),
      ),
    );
  }
  for (const { text, target } of figures) {
    console.log(`  ${text}${target && judges ? ` (target: ${target.text}): ${target.isMet ? 'met' : 'MISSED'}` : ''}`);
  }
}
