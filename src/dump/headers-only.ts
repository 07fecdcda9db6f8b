import { layersOf } from '../message/letter.js';
import type { Message } from '../message/message.js';
import { RFH2_FIXED_LENGTH } from '../message/rfh2.js';

const FOLDER_LENGTH_BYTES = 4;

/**
 * A message cut where its body begins. Unless its properties are kept, each MQRFH2 has one folder of zero bytes in
 * place of its own, so that the header stays valid and whatever follows it stays where it was.
 */
export function headersOnly(message: Message, keepsProperties: boolean): Message {
  const { md, length } = message;
  const { headers, bodyOffset } = layersOf(message);
  if (keepsProperties) return { md, data: message.data.subarray(0, bodyOffset), length };
  const data = Buffer.alloc(bodyOffset);
  message.data.copy(data, 0, 0, bodyOffset);
  for (const { kind, offset, fields } of headers) {
    if (kind !== 'MQRFH2') continue;
    const folders = data.subarray(offset + RFH2_FIXED_LENGTH, offset + fields.length).fill(0);
    if (folders.length < FOLDER_LENGTH_BYTES) continue;
    folders[fields.isLittleEndian ? 'writeInt32LE' : 'writeInt32BE'](folders.length - FOLDER_LENGTH_BYTES);
  }
  return { md, data, length };
}
