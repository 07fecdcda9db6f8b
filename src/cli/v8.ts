import { setFlagsFromString } from 'node:v8';

/** For a command that goes through many messages. */
export function tuneV8(): void {
  // With memory to spare, V8 lets garbage grow to several times what is live: hundreds of MB for a million messages.
  setFlagsFromString('--heap-growing-percent=20');
  // A drain mostly waits for MQ, so deep inlining takes more time to compile than it saves.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
}
