import type { CauseView, StatusRecord } from '../http/api-types.js';

export const number = (value: number) => value.toLocaleString('en-US');

export const count = (value: number, noun = 'message') => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** In UTC, as everywhere in dlqh. */
export const time = (iso: string | null) => iso?.slice(0, 19).replace('T', ' ') ?? '';

export function age(iso: string, isAgo = false): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(iso)) / 60_000));
  if (minutes === 0) return isAgo ? 'just now' : 'under 1 min';
  if (isAgo) return `${age(iso)} ago`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${number(Math.floor(minutes / (24 * 60)))} days`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

/** The end of an id is the part that differs. `--msgid` takes this form. */
export const shortId = (id: string) => `..${id.slice(-12)}`;

export const reasonOf = ({ reason, reasonName }: Pick<CauseView, 'reason' | 'reasonName'>) =>
  reasonName ?? (reason === null ? 'No dead-letter header' : `Reason ${reason}`);

export const kindOf = (kind: StatusRecord['kind']) =>
  kind === 'dead-letter' ? 'Dead-letter queue' : kind === 'backout' ? 'Backout queue' : 'Other queue';

/** Spells out the characters that would hide, or would reorder the text around them. */
export const visible = (text: string | null) =>
  (text ?? '').replace(/\r\n|\u0085/g, '\n').replace(/[^\P{Cc}\n\t]|[\p{Bidi_Control}\u200b\ufeff]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  });
