import { isJson } from '../../inspect/keys/json.js';

/** Deeper levels share an indent, so that a body of brackets cannot grow to the square of its size. */
const MAX_INDENTS = 20;

const lineAt = (depth: number) => `\n${'  '.repeat(Math.min(Math.max(depth, 0), MAX_INDENTS))}`;

/** JSON with indents. It moves only blanks, because JSON.parse would round a long id. Undefined if it is not JSON. */
export function layOutJson(text: string): string | undefined {
  const bare = text.trim();
  if (!isJson(bare)) return undefined;
  let depth = 0;
  return bare.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[[\]{},:]|\s+/g, (token) => {
    if (token === '{' || token === '[') return token + lineAt(++depth);
    if (token === '}' || token === ']') return lineAt(--depth) + token;
    if (token === ',') return token + lineAt(depth);
    if (token === ':') return ': ';
    return token.startsWith('"') ? token : token.replace(/\s/g, '');
  });
}

/** A comment, CDATA, an instruction, a tag, or text. It is sticky, so what is none of these ends the search. */
const XML_TOKEN = /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<\?[^]*?\?>|<(?!!--|!\[|\?)(?:[^<>"']|"[^"]*"|'[^']*')+>|[^<]+/gy;

/** XML with a line for each element. It expands no entity. Undefined unless its tags are balanced. */
export function layOutXml(text: string): string | undefined {
  const bare = text.trim();
  const tokens: readonly string[] = bare.startsWith('<') ? (bare.match(XML_TOKEN) ?? []) : [];
  if (tokens.length === 0 || tokens.join('').length < bare.length) return undefined;
  const open: string[] = [];
  let [laidOut, isInLine] = ['', false];
  for (const [at, token] of tokens.entries()) {
    const [, closes, name] = /^<(\/?)([^\s/>!?][^\s/>]*)/.exec(token) ?? [];
    const isText = !token.startsWith('<') || token.startsWith('<![');
    if (closes && open.pop() !== name) return undefined;
    // Blanks are a value only if they are all that an element holds.
    if (token.trim() === '' && !(isInLine && tokens[at + 1]?.startsWith('</'))) continue;
    laidOut += isInLine && (isText || closes) ? token : lineAt(open.length) + token;
    const opens = name !== undefined && !closes && !token.endsWith('/>');
    if (opens) open.push(name);
    isInLine = opens || (isInLine && isText);
  }
  return open.length === 0 ? laidOut.slice(1) : undefined;
}
