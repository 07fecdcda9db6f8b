import type { KeyDefinitions } from '../inspect/keys/definitions.js';
import type { ParsedMessage } from '../message/parsed-message.js';
import type { Diagnostic } from '../rules/syntax/diagnostic.js';

/** Something that the user should know, and that does not end the operation. */
export interface Notice {
  readonly code: string;
  /** With `field` marks. */
  readonly text: string;
  /** Lines that belong under it. */
  readonly details?: readonly string[];
}

/** What the configuration file says about messages, whatever their queue. */
export interface Site {
  readonly keys: KeyDefinitions;
  readonly owners: ReadonlyMap<string, unknown>;
  readonly ownerOf: (destQ: string) => string | undefined;
}

/** What a front end gives an operation beside its request. */
export interface Context {
  /** Ends a search early. */
  readonly signal?: AbortSignal | undefined;
  readonly notify?: (notice: Notice) => void;
  /** Hears of the faults and warnings in a table that the operation goes on without, or with. */
  readonly diagnose?: (file: string, diagnostics: readonly Diagnostic[]) => void;
  /** What the file name `-` reads. */
  readonly input?: () => AsyncIterable<Uint8Array>;
  /** Narrows every selection to the messages that the user has pointed at, which ids alone may not tell apart. */
  readonly isMarked?: ((message: ParsedMessage) => boolean) | undefined;
  readonly site?: Site | undefined;
  /** A person will see a plan before it runs, so the end of an id may select several ids. */
  readonly isReviewed?: boolean | undefined;
  /** The words of the command, for the journal. Their secrets are masked there. */
  readonly command?: readonly string[];
}
