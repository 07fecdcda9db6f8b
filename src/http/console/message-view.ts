import { type Anatomy, anatomyOf, bytesToShow } from '../../inspect/anatomy.js';
import type { Explanation } from '../../inspect/explain.js';
import { bytesForKeys, keysOf } from '../../inspect/keys/extract.js';
import type { NamedFields } from '../../message/fields.js';
import { partOf } from '../../message/group.js';
import { type ParsedMessage, layersOf } from '../../message/parsed-message.js';
import type { BrowsedMessage, Reading } from '../../mq/cursor.js';
import { adviceOn, causeOf } from '../../ops/browse/causes.js';
import { withoutContent } from '../../ops/browse/header-store.js';
import type { QueueIndex } from '../../ops/browse/queue-index.js';
import { type Browsable, browseSource, inTurns, lookUp } from '../../ops/browse/source.js';
import { membershipOf } from '../../ops/groups.js';
import { showMessages } from '../../ops/query/show.js';
import { GLOSSES, bodyLines } from '../../report/queue/anatomy.js';
import { extentText, partText } from '../../report/queue/groups.js';
import { explanationLines, explanationRecord } from '../../report/table/explain.js';
import { paletteFor } from '../../report/text/text.js';
import { bytesToRoute } from '../../rules/match/route.js';
import type { BodyView, FieldView, MessageView, RuleView } from '../api-types.js';
import { layOutJson, layOutXml } from './layout.js';
import type { Backend, ServedQueue } from './backend.js';
import { notFound, problemOf } from './problems.js';
import { keyViews, readRowId, remedyOf, rowIdOf, rowOf } from './rows.js';
import { tableInUse } from './workbench.js';

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_HEX_BYTES = 64 * 1024;
const MAX_MEMBERS = 200;

/** How long a message of a group waits for the browse that finds the other members. */
const GROUP_PATIENCE_MS = 2000;

/** The message that an id names, as it is on the queue now. */
async function find(source: Browsable, id: string, reading: Reading, index?: QueueIndex): Promise<BrowsedMessage> {
  const { msgId, token } = readRowId(id);
  const isIt = ({ md }: ParsedMessage) => md.hex('msgId') === msgId;
  const known = token ? [] : [...(index?.headers.holding(Buffer.from(msgId, 'hex')) ?? [])].filter(isIt);
  const tokens = token ? [token] : known.map((one) => one.token);
  for await (const message of lookUp(source, tokens, reading)) if (isIt(message)) return message;
  const bytesNeeded = (message: ParsedMessage) => (isIt(message) && reading.bytesNeeded?.(message)) || 0;
  if (!token) for await (const one of browseSource(source, { ...reading, bytesNeeded })) if (isIt(one)) return one;
  throw notFound(`That message is not on ${source.queue} now.`, 'The history says where dlqh sent it, if it did.');
}

/** The members of its group that the index has, with the message itself among them. */
async function membersOf(message: BrowsedMessage, index: QueueIndex, queueManager: string) {
  const { key, part } = membershipOf(message, queueManager) ?? {};
  if (!part) return [message];
  await index.browse.wait(GROUP_PATIENCE_MS);
  const members = [...index.headers.holding(Buffer.from(part.groupId, 'hex'))].filter(
    (one) => membershipOf(one, queueManager)?.key === key,
  );
  return members.some(({ token }) => token.equals(message.token)) ? members : [...members, message];
}

/** All but its story, which is in the journal. */
export async function messageView(
  backend: Backend,
  { queue, origin }: ServedQueue,
  id: string,
  indexOf: () => QueueIndex,
) {
  const problems: string[] = [];
  const table = await tableInUse(backend, queue).catch((error: unknown) => void problems.push(problemOf(error).error));
  const toRoute = (message: ParsedMessage) => (table && backend.bodies ? bytesToRoute(table, message) : 0);
  const definitions = backend.context.site?.keys;
  const bytesNeeded = (message: ParsedMessage) =>
    backend.bodies ? Math.max(bytesToShow(message, {}), toRoute(message), bytesForKeys(definitions)(message)) : 0;
  return backend.onQueue(queue, 'read', async (source): Promise<Omit<MessageView, 'story'>> => {
    const found = await find(source, id, { origin, bytesNeeded }, readRowId(id).token ? undefined : indexOf());
    const message = backend.bodies ? found : withoutContent(found);
    const part = partOf(message);
    const members = part ? await membersOf(message, indexOf(), source.queueManager) : [message];
    const others = members.filter(({ token }) => !token.equals(message.token));
    const lacks = (one: BrowsedMessage) => toRoute(one) > one.data.length;
    async function* read() {
      yield message;
      yield* inTurns(others.filter((one) => !lacks(one)));
      const tokens = others.filter(lacks).map(({ token }) => token);
      yield* lookUp(source, tokens, { origin, bytesNeeded: toRoute });
    }
    const context = { ...backend.context, isMarked: (one: ParsedMessage) => rowIdOf(one) === rowIdOf(message) };
    const shown = showMessages(Object.assign({ ...source }, { read }), { origin }, table, context);
    for await (const { anatomy, group, explanation } of shown) {
      const { meaning, remedy } = adviceOn(causeOf(message, source.queueManager), source);
      const { format, ccsid, length } = anatomy.body;
      const isFinal = part && indexOf().browse.state === 'done';
      return {
        ...{ ...rowOf(message, backend), meaning: meaning.text, remedy: remedyOf(remedy) },
        headers: headersOf(anatomy, backend.bodies),
        properties: backend.bodies ? anatomy.properties.map(({ name, value = null }) => ({ name, value })) : null,
        keys: backend.bodies ? keyViews(keysOf(message, definitions)) : null,
        body: { format, ccsid, length },
        problems: [...(backend.bodies ? anatomy.problems : []), ...problems],
        group:
          part && group
            ? {
                groupId: part.groupId,
                text: [`It is ${partText(part)}.`, `The group has ${extentText(group.found, isFinal)}.`],
                members: members.slice(0, MAX_MEMBERS).map((one) => rowOf(one, backend)),
              }
            : null,
        rule: table && explanation ? ruleView(table.name, explanation) : null,
      };
    }
    throw new Error('A message that was found was not shown');
  });
}

const fieldViews = (fields: NamedFields, names: Readonly<Record<string, string>> = {}): FieldView[] =>
  Object.entries(fields).map(([name, value]) => ({
    name,
    value: String(value),
    gloss: (typeof value === 'number' && (names[name] ?? GLOSSES[name]?.(value))) || null,
  }));

function headersOf({ descriptor, parts }: Anatomy, bodies: boolean): MessageView['headers'] {
  const headers = parts
    .filter(({ isValid }) => bodies || isValid)
    .map(({ kind, isValid, fields, names, parameters = [] }) => {
      const values = parameters.map(({ id, name = `parameter ${id}`, value, valueName = null }) => ({
        name,
        value: [value].flat().join(', '),
        gloss: valueName,
      }));
      return { kind, isValid, fields: [...fieldViews(fields, names), ...values] };
    });
  return [{ kind: 'MQMD', isValid: true, fields: fieldViews(descriptor) }, ...headers];
}

function ruleView(table: string, explanation: Explanation): RuleView {
  const { rules, ruleLine: line } = explanationRecord(explanation) as Pick<RuleView, 'rules'> & { ruleLine: number };
  return {
    table,
    line,
    conclusion: explanationLines({ ...explanation, verdicts: [] }, paletteFor(false)).map((text) => text.trim()),
    rules: rules.map(({ line, action, verdict, pattern, why }) => ({ line, action, verdict, pattern, why })),
  };
}

export function bodyView(
  backend: Backend,
  { queue, origin }: ServedQueue,
  id: string,
  index?: QueueIndex,
): Promise<BodyView> {
  const bytesNeeded = (message: ParsedMessage) => layersOf(message).bodyOffset + MAX_BODY_BYTES;
  return backend.onQueue(queue, 'read', async (source) => {
    const found = await find(source, id, { origin, bytesNeeded }, index);
    const message = { ...found, data: found.data.subarray(0, bytesNeeded(found)) };
    const { body, problems } = anatomyOf(message, { full: true });
    const { format, ccsid, length, bytes, text } = body;
    const json = text === undefined ? undefined : layOutJson(text);
    const xml = text === undefined ? undefined : layOutXml(text);
    const hex = bodyLines({ ...body, text: undefined, bytes: bytes.subarray(0, MAX_HEX_BYTES) });
    return {
      ...{ format, ccsid, length, shown: bytes.length, text: text ?? null, laidOut: json ?? xml ?? null },
      problems: [...problems],
      kind: json ? 'json' : xml ? 'xml' : text === undefined ? 'binary' : 'text',
      hex: Array.from(hex, (line) => line.trim()),
    };
  });
}
