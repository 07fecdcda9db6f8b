import { loadConfig } from '../estate/config-file.js';
import { DlqhError } from '../ops/errors.js';
import type { FieldInfo } from '../ops/request.js';
import { ALIASES } from './flags/shared.js';

type FieldInfos = ReadonlyMap<string, FieldInfo>;

/** What a word could be, after these that follow the command's name. */
export async function offersAfter(
  words: readonly string[],
  isFlag: boolean,
  { fields, operands }: { readonly fields: FieldInfos; readonly operands: readonly string[] },
  env: NodeJS.ProcessEnv,
): Promise<readonly string[]> {
  if (isFlag) {
    const flags = [...fields].filter(([name, { description }]) => description && name.length > 1);
    const names = flags.map(([name]) => name).filter((name) => !operands.includes(name));
    return [...names, 'help'].map((name) => `--${name}`).filter((flag) => !words.includes(flag));
  }
  const { values, awaited } = readWords(words, fields, operands);
  if (awaited === undefined) return [];
  const { offers } = fields.get(awaited) ?? {};
  if (offers || !fields.has('config') || !['qmgr', 'queue', 'owner'].includes(awaited)) return offers ?? [];
  // Tab is no place for an error. The command itself will report it.
  const config = await loadConfig(values.get('config'), env).catch((error: unknown) => {
    if (!(error instanceof DlqhError)) throw error;
  });
  const queues = config?.queueManagers.get(values.get('qmgr') ?? '')?.queues;
  const names = { qmgr: config?.queueManagers, queue: queues, owner: config?.owners }[awaited]?.keys() ?? [];
  // The shell expands what is offered.
  return [...names].filter((name) => /^[\w./%-]+$/.test(name));
}

/** The values typed so far, and the flag or operand whose value comes next. */
function readWords(words: readonly string[], fields: FieldInfos, operands: readonly string[]) {
  const values = new Map<string, string>();
  const nextOperand = () => operands.find((name) => !values.has(name) || fields.get(name)?.kind === 'list');
  let flag: string | undefined;
  // bash makes words of its own of the = in --flag=value, and of the : in host:port.
  const joined = words.join('\0').replaceAll(/\0([=:])\0/g, '$1');
  for (const word of words.length > 0 ? joined.split('\0') : []) {
    const [, typed, value] = /^--?([^=]+)(?:=(.*))?/s.exec(word) ?? [];
    const name = Object.keys(ALIASES).find((one) => ALIASES[one] === typed) ?? typed;
    if (name === undefined) values.set(flag ?? nextOperand() ?? '', word);
    else if (value !== undefined) values.set(name, value);
    flag = value === undefined && fields.get(name ?? '')?.kind !== 'switch' ? name : undefined;
  }
  return { values, awaited: flag ?? nextOperand() };
}
