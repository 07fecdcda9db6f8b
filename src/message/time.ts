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
  if (month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 61) return undefined;
  return Date.UTC(part(0, 4), month - 1, day, hour, minute, second, part(14, 16) * 10);
}

export function stampOfTime(timeMs: number): Stamp {
  const digits = new Date(timeMs).toISOString().replace(/\D/g, '');
  return { putDate: digits.slice(0, 8), putTime: digits.slice(8, 16) };
}
