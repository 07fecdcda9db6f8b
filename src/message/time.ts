/** MQ's PutDate (YYYYMMDD) and PutTime (HHMMSSTH), both GMT. */
export interface Stamp {
  readonly putDate: string;
  readonly putTime: string;
}

/** Milliseconds since the epoch, or undefined for a blank or impossible stamp. A short time is padded with zeros. */
export function timeOfStamp({ putDate, putTime }: Stamp): number | undefined {
  if (!/^\d{8}$/.test(putDate) || !/^\d{0,8}$/.test(putTime)) return undefined;
  const digits = putDate + putTime.padEnd(8, '0');
  const part = (from: number, to: number) => Number(digits.slice(from, to));
  const [month, day, hour, minute, second] = [part(4, 6), part(6, 8), part(8, 10), part(10, 12), part(12, 14)];
  const year = part(0, 4);
  // Date.UTC carries a day or month that does not exist into the next, and reads the year 25 as 1925.
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCFullYear() !== year || date.getUTCMonth() !== month - 1) return undefined;
  if (hour > 23 || minute > 59 || second > 61) return undefined;
  return Date.UTC(year, month - 1, day, hour, minute, second, part(14, 16) * 10);
}

export function stampOfTime(timeMs: number): Stamp {
  const digits = new Date(timeMs).toISOString().replace(/\D/g, '');
  return { putDate: digits.slice(0, 8), putTime: digits.slice(8, 16) };
}
