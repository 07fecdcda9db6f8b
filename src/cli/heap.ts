import { setFlagsFromString } from 'node:v8';

/**
 * On a machine with memory to spare, V8 lets garbage grow to several times what is live. With a million messages in
 * hand that is hundreds of megabytes, and collecting sooner costs little: nearly all of dlqh's garbage dies young.
 */
export function keepHeapTight(): void {
  setFlagsFromString('--heap-growing-percent=20');
}
