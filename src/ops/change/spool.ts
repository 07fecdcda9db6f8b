import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DlqhError } from '../errors.js';

const IN_MEMORY_BYTES = 16 * 1024 * 1024;
const [CIPHER, NONCE_LENGTH, TAG_LENGTH] = ['aes-256-gcm', 12, 16] as const;

/**
 * Keeps bodies from a preview until their puts. Those past the first few go to a temporary file that has no name,
 * under a key that is only in memory, so nothing readable is left however the process ends.
 */
export class Spool {
  readonly #key = randomBytes(32);
  #file: number | undefined;
  #written = 0;

  constructor(
    private room = IN_MEMORY_BYTES,
    private readonly folder = tmpdir(),
  ) {}

  /** Returns a function that reads it back. */
  keep(body: Buffer): () => Buffer {
    if (body.length > this.room) return this.#reader(this.#written, this.#write(body));
    this.room -= body.length;
    // A small buffer is a slice of a larger one, which it would keep alive.
    const copy = Buffer.alloc(body.length, body);
    return () => copy;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #write(body: Buffer): number {
    const nonce = randomBytes(NONCE_LENGTH);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const record = Buffer.concat([nonce, cipher.update(body), cipher.final(), cipher.getAuthTag()]);
    this.#onDisk(() => {
      if (this.#file === undefined) {
        const name = join(this.folder, `dlqh-${randomUUID()}`);
        this.#file = openSync(name, 'wx+', 0o600);
        unlinkSync(name);
      }
      writeFileSync(this.#file, record);
    });
    this.#written += record.length;
    return record.length;
  }

  #reader(position: number, length: number): () => Buffer {
    return () =>
      this.#onDisk(() => {
        const record = Buffer.alloc(length);
        readSync(this.#file ?? -1, record, 0, length, position);
        const decipher = createDecipheriv(CIPHER, this.#key, record.subarray(0, NONCE_LENGTH));
        const body = decipher
          .setAuthTag(record.subarray(-TAG_LENGTH))
          .update(record.subarray(NONCE_LENGTH, -TAG_LENGTH));
        decipher.final();
        return body;
      });
  }

  #onDisk<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const problem = `Cannot keep message data in ${this.folder}: ${(error as Error).message}.`;
      throw new DlqhError('failed', 'no-temporary-file', problem, [
        'Set TMPDIR (on Windows, TEMP) to a folder with room for it, or select fewer messages.',
      ]);
    }
  }
}
