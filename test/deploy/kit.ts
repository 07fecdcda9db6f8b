import { readFileSync } from 'node:fs';
import type { Site } from '../kit/connected.js';
import { deadLetter } from '../kit/messages.js';

export const deployed = (name) => readFileSync(`docs/deploy/${name}`, 'utf8');

/** What /metrics serves once a handler has moved a message, discarded one, and held one back. */
export async function realMetrics(site: Site): Promise<string> {
  site.add(deadLetter(), deadLetter({ reason: 2085 }), deadLetter({ reason: 2085 }));
  const rules = 'REASON(2085) ACTION(DISCARD)\nACTION(RETRY)';
  const { child, printed, ended } = site.workspace.start(site.runArgs(rules, '--listen', '0', '--max-discards', '1/h'));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await Promise.all([printed(/moved to APP\.IN/), printed(/--max-discards is reached/)]);
  const text = await (await fetch(`${/http:\S+/.exec(log)[0]}/metrics`)).text();
  child.kill('SIGTERM');
  await ended;
  return text;
}
