import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import type { Measurement } from './rig.js';

/** To add a case, write one of these and list it in cases/index.ts. It throws if a message goes astray. */
export interface Case {
  readonly name: string;
  /** It takes minutes, so it runs only by name or under `all`. */
  readonly isLong?: boolean;
  /** `sized` gives each count and duration that it is to use, under --scale. */
  run(sized: (full: number, least?: number) => number): Promise<Findings>;
}

export interface Findings {
  /** By what was measured. */
  readonly measurements?: Record<string, Measurement>;
  readonly figures: readonly Figure[];
}

export interface Figure {
  readonly text: string;
  readonly target?: { readonly text: string; readonly isMet: boolean };
}

export const MEGABYTE = 1024 * 1024;

export const shown = (value: number, digits = 0) =>
  value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** A value with its unit, and the bound that it is held to, if any. */
export function figure(value: number, unit: string, { least, most, digits = 2 }: Bounds = {}): Figure {
  const text = `${shown(value, digits)} ${unit}`;
  if (least !== undefined) return { text, target: { text: `at least ${least}`, isMet: value >= least } };
  return { text, target: most === undefined ? undefined : { text: `at most ${most}`, isMet: value <= most } };
}

interface Bounds {
  readonly least?: number;
  readonly most?: number;
  readonly digits?: number;
}

export const peak = ({ peakBytes }: Measurement, most: number) =>
  figure(peakBytes / MEGABYTE, 'MB at the peak', { most, digits: 0 });

export const median = (values: readonly number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs Node with each list of arguments in turn, `rounds` times over, and gives the median milliseconds of each. */
export function medianTimes(rounds: number, commands: readonly { args: string[]; prints: RegExp }[]): number[] {
  const timed = ({ args, prints }) => {
    const began = performance.now();
    const output = execFileSync(process.execPath, args, { encoding: 'utf8', env: {}, stdio: 'pipe' });
    const tookMs = performance.now() - began;
    assert.match(output, prints);
    return tookMs;
  };
  const times = Array.from({ length: rounds }, () => commands.map(timed));
  return commands.map((_, index) => median(times.map((round) => round[index])));
}
