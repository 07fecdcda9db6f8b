import { ID_LENGTH } from './descriptor.js';

export type ParsedId = { readonly id: Buffer } | { readonly problem: string };

/** Reads a MsgId or CorrelId as people copy it: hex in either case, bare or as `ID:…`, `0x…` or `X'…'`. */
export function parseId(text: string): ParsedId {
  const hex = text.trim().replace(/^(?:ID:|0x)(.*)$|^X'(.*)'$/is, '$1$2');
  if (hex === '') return { problem: 'it is empty' };
  if (!/^[0-9a-f]+$/i.test(hex)) return { problem: 'it is not hex' };
  if (hex.length > 2 * ID_LENGTH) return { problem: `it has ${hex.length} hex digits, and an id has 48` };
  if (hex.length % 2) return { problem: `it has an odd number of hex digits (${hex.length})` };
  if (/^0+$/.test(hex)) return { problem: 'to MQ, an id of all zeros means any message' };
  return { id: Buffer.concat([Buffer.from(hex, 'hex')], ID_LENGTH) };
}
