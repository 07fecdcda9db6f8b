import type { Descriptor } from '../message/descriptor.js';
import { type Message, isWhole } from '../message/message.js';
import { WRITTEN_ATTRIBUTES, lineSafe } from './attributes.js';
import { MARKS, type Origin } from './dump.js';

const BYTES_PER_LINE = 25;
const BYTES_PER_PIECE = 2048 * BYTES_PER_LINE;

/** The opening of a file. dmpmqmsg loads only one that starts with its own name. */
export function dumpHeader({ queueManager, queue }: Origin, createdMs: number, marks: readonly string[] = []): Buffer {
  const name = (text = '') => lineSafe(Buffer.from(text));
  const banner = `* DMPMQMSG Version:8.0 Created:${new Date(createdMs).toISOString()} by dlqh`;
  const lines = [banner, `* Qmgr  = ${name(queueManager)}`, `* Queue = ${name(queue)}`, ...marks];
  return Buffer.from(`${lines.join('\n')}\n\n`, 'latin1');
}

/**
 * A message's lines, in pieces of about 100 KB at most. What the format cannot say goes into comments, which
 * dmpmqmsg skips and dlqh reads: `* Exact` for a text field's bytes, and `* Cut` for a message that is not whole.
 */
export function* dumpMessage(message: Message & { readonly lacksProperties?: true }): Iterable<Buffer> {
  const { md, data, length } = message;
  let text = attributeLines(md) + (isWhole(message) ? '' : `* Cut from ${length} bytes\n`);
  if (message.lacksProperties) text += `${MARKS.lacksProperties}\n`;
  let start = 0;
  for (; start + BYTES_PER_PIECE < data.length; start += BYTES_PER_PIECE) {
    yield Buffer.from(text + dataLines(data.subarray(start, start + BYTES_PER_PIECE)), 'latin1');
    text = '';
  }
  yield Buffer.from(`${text}${dataLines(data.subarray(start)) || 'X \n'}\n`, 'latin1');
}

function attributeLines(md: Descriptor): string {
  let lines = '';
  for (const [code, { kind, field }] of WRITTEN_ATTRIBUTES) {
    if (kind === 'text') {
      const safe = lineSafe(md.raw(field));
      lines += `A ${code} ${safe}\n`;
      if (safe !== md.raw(field).toString('latin1')) lines += `* Exact ${code} ${md.hex(field)}\n`;
    } else {
      lines += `A ${code} ${kind === 'hex' ? md.hex(field) : md.integer(field)}\n`;
    }
  }
  return lines;
}

function dataLines(data: Buffer): string {
  const hex = data.toString('hex').toUpperCase();
  let lines = '';
  for (let at = 0; at < hex.length; at += 2 * BYTES_PER_LINE) lines += `X ${hex.slice(at, at + 2 * BYTES_PER_LINE)}\n`;
  return lines;
}
