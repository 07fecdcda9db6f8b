import type { Flags } from './command.js';

/** A trigger monitor appends an MQTMC2 to the command: its StrucId, its Version, and 724 more characters. */
const MQTMC2 = /^TMC {4}2/;

const QUEUE_AT = 8;
const QUEUE_MANAGER_AT = 684;
const NAME_LENGTH = 48;

export const triggerFlag = { trigger: { type: 'string', hidden: true } } as const satisfies Flags;

/** So that an MQTMC2 is never taken for an operand. */
export const triggerAsFlag = (word: string): string => (MQTMC2.test(word) ? `--trigger=${word}` : word);

/** The names that the operands leave out come from the trigger message. */
export function withTriggerNames<
  A extends { qmgr?: string | undefined; queue?: string | undefined; trigger?: string | undefined },
>(args: A): A {
  if (args.trigger === undefined) return args;
  const bytes = Buffer.from(args.trigger);
  const nameAt = (offset: number) => bytes.toString('latin1', offset, offset + NAME_LENGTH).trim() || undefined;
  // User data that is not UTF-8 has grown on its way here, and the queue manager's name is the last field.
  const qmgr = nameAt(Math.max(QUEUE_MANAGER_AT, bytes.length - NAME_LENGTH));
  return { ...args, qmgr: args.qmgr ?? qmgr, queue: args.queue ?? nameAt(QUEUE_AT) };
}
