import { isObjectName } from '../message/names.js';
import { UsageError } from './exit.js';

export function wholeNumber(flag: string, text: string, min: number, max = 999_999_999): number {
  const value = /^\d+$/.test(text) ? Number(text) : NaN;
  if (value >= min && value <= max) return value;
  throw new UsageError(`${flag} takes a whole number from ${min} to ${max}, not "${text}".`);
}

/** The name of a queue or queue manager, as typed. `what` says where it was given. */
export function objectName(what: string, text: string): string {
  if (isObjectName(text)) return text;
  throw new UsageError(`${what} "${text}" is not a name that MQ allows.`, 'A name is 1 to 48 of: A-Z a-z 0-9 . _ / %');
}
