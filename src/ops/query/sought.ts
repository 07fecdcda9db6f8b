import { type Keys, cutKey } from '../../inspect/keys/extract.js';
import { writableCharsetOf } from '../../message/charset.js';
import { ID_LENGTH } from '../../message/descriptor.js';
import { bytesOfId, isWholeId, parseIdOrEnd } from '../../message/id.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import { transmittedIdsOf } from '../../message/transmission.js';

/** UTF-8, Latin-1 and the usual kinds of EBCDIC. MQ never converts an id, and nothing says what it is written in. */
const ID_CCSIDS = [1208, 819, 37, 500, 1047];

/** How a message matches. `text` is the only way that is not exact. */
export type Match = { readonly by: 'key'; readonly key: string } | { readonly by: 'id' | 'text'; readonly key?: never };

/** What one value may stand for. */
export class Sought {
  /** The ids that it may be: in hex, or as text that is padded with zeros or blanks. */
  readonly ids: readonly Buffer[];
  /** In hex, if it is the end of an id, as in `..20000102`. */
  readonly end: string | undefined;
  readonly #key: string;

  constructor(readonly value: string) {
    const parsed = parseIdOrEnd(value);
    const hex = 'hex' in parsed ? parsed.hex : undefined;
    const ids = [bytesOfId(hex) ?? [], ID_CCSIDS.flatMap((ccsid) => idsOfText(value, ccsid))].flat();
    this.ids = ids.filter((id, at) => ids.findIndex((other) => other.equals(id)) === at);
    this.end = hex === undefined || isWholeId(hex) ? undefined : hex;
    this.#key = cutKey(value);
  }

  isId(id: Buffer): boolean {
    if (this.end !== undefined && id.toString('hex').toUpperCase().endsWith(this.end)) return true;
    return this.ids.some((one) => one.equals(id));
  }

  /** By a key, or else by an id, also one in an MQXQH. */
  exactMatch(message: ParsedMessage, keys: Keys): Match | undefined {
    const ids = [message.md.raw('msgId'), message.md.raw('correlId'), ...(transmittedIdsOf(message) ?? [])];
    return this.keyMatch(keys) ?? (ids.some((id) => this.isId(id)) ? { by: 'id' } : undefined);
  }

  keyMatch(keys: Keys): Match | undefined {
    const [key] = [...keys].find(([, value]) => value === this.#key) ?? [];
    return key === undefined ? undefined : { by: 'key', key };
  }
}

function idsOfText(text: string, ccsid: number): Buffer[] {
  const charset = writableCharsetOf(ccsid);
  const bytes = charset?.encode(text);
  if (!charset || !bytes || bytes.length > ID_LENGTH || charset.decode(bytes) !== text) return [];
  return [0, charset.encode(' ')].map((padding) =>
    Buffer.concat([bytes, Buffer.alloc(ID_LENGTH - bytes.length, padding)]),
  );
}
