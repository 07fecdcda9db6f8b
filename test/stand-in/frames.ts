// What libmqm.c and the server say to each other: ten numbers, ten lengths, and then parts of those lengths.

// prettier-ignore
export const VERBS = [
  'connect', 'disconnect', 'open', 'close', 'get', 'put', 'commit', 'backout', 'inquire', 'stat',
] as const;

const SLOTS = 10;
const HEADER_LENGTH = 8 * SLOTS;

export interface Frame {
  numbers: number[];
  parts: Buffer[];
}

export function encodeFrame({ numbers, parts }: Frame) {
  const header = Buffer.allocUnsafe(HEADER_LENGTH).fill(0);
  numbers.forEach((number, slot) => header.writeInt32LE(number, 4 * slot));
  parts.forEach((part, slot) => header.writeInt32LE(part.length, 4 * (SLOTS + slot)));
  return Buffer.concat([header, ...parts]);
}

/** Returns a function that takes a stream's chunks, and calls `onFrame` for each whole frame in them. */
export function frameReader(onFrame: (frame: Frame) => void) {
  let chunks = [];
  let held = 0;
  let needed = HEADER_LENGTH;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    while (bytes.length >= (needed = HEADER_LENGTH)) {
      const frame = { numbers: [], parts: [] };
      for (let slot = 0; slot < SLOTS; slot++) {
        frame.numbers.push(bytes.readInt32LE(4 * slot));
        frame.parts.push(bytes.subarray(needed, (needed += bytes.readInt32LE(4 * (SLOTS + slot)))));
      }
      if (bytes.length < needed) break;
      bytes = bytes.subarray(needed);
      onFrame(frame);
    }
    [chunks, held] = [bytes.length > 0 ? [bytes] : [], bytes.length];
  };
}

export const textOf = (field: Buffer) => field.toString().replace(/\0.*/s, '').trimEnd();
export const nameField = (name: string) => Buffer.from(name.padEnd(48));
