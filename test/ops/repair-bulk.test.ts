import { mkdirSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { shellFilter } from '../../src/cli/filter.js';
import { withQueue } from '../../src/index.js';
import { recordedCommandLine } from '../../src/journal/command-line.js';
import { repairStep } from '../../src/ops/change/repair-step.js';
import { Spool } from '../../src/ops/change/spool.js';
import { planRepair, repairRequest } from '../../src/ops/change/repair.js';
import { parseRequest } from '../../src/ops/request.js';
import { DLQ } from '../kit/engine.js';
import { HOST, chained, join, textIn } from '../kit/headers.js';
import { deadLetter, group, numbered, plainMessage, rfh2 } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';

const box = useSandbox();
const EURO = { replace: 'EURO', with: 'EUR' };
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const letters = (...bodies) => bodies.map((body) => deadLetter({ body }));
const filterOf = (run, spool = new Spool()) => ({ run: async (body) => run(body), spool });

/** Plans, lets `meanwhile` see the queue, and carries it out. */
const repair = (request, source?, meanwhile?, context?) =>
  withQueue({ sandbox: box().path('box') }, async (queue) => {
    const plan = await planRepair(queue, parseRequest(repairRequest, { all: true, ...request }), source, context);
    await meanwhile?.(queue, plan);
    const result = await plan.execute({ consent: true });
    return { ...plan, ...result, causes: plan.staying.map(({ cause }) => cause) };
  });
const delivered = () =>
  box()
    .messages('APP.IN')
    .map(({ data }) => data);

describe('a replacement', () => {
  it.each([
    ['every match, literally', {}, 'a.b a.b axb', 'a.b', '$&$1', '$&$1 $&$1 axb'],
    ['a byte order mark', {}, '\uFEFFEURO', 'EURO', '€', '\uFEFF€'],
    ['with nothing', {}, 'a b', ' ', '', 'ab'],
    ['text with no format', { format: '' }, 'a\r\nb', 'a', 'c', 'c\r\nb'],
    ['UTF-8 with no format, called Latin-1', { format: '', ccsid: 819 }, 'é a', 'a', 'ü', 'é ü'],
    ['Latin-1', { ccsid: 819 }, hex('e9 61'), 'a', 'ü', hex('e9 fc')],
    ["the queue manager's CCSID", { ccsid: 0 }, 'a', 'a', 'ü', 'ü'],
    ['EBCDIC and its line ends', { ccsid: 500 }, hex('c1 15 c2'), 'B', 'C\nD', hex('c1 15 c3 15 c4')],
    ['UTF-16, not across characters', { ccsid: 1200 }, hex('0041 0042 4100'), 'A', 'C', hex('0041 0042 4300')],
    ['UTF-16 whose mark overrides', { ccsid: 1200 }, hex('feff 0041'), 'A', 'C', hex('feff 0043')],
    ['Shift-JIS, not in a second byte', { ccsid: 943 }, hex('8341 41'), 'A', 'Bア', hex('8341 42 8341')],
    ['mixed EBCDIC, not in double bytes', { ccsid: 939 }, hex('0e 45c1 0f c1'), 'A', 'B', hex('0e 45c1 0f c2')],
    ['JSON that was broken before', {}, '{"a":1', '1', '2', '{"a":2'],
  ])('handles %s', async (_, header, body, replace, wanted, expected) => {
    box().add(deadLetter({ ...header, body }));
    expect((await repair({ replace, with: wanted })).isComplete).toBe(true);
    expect(delivered()).toEqual([Buffer.from(expected)]);
  });

  const DLH = ['MQDLH', { at: { 12: 'APP.IN' } }];
  it.each(
    [
      ['unchanged', deadLetter({ body: 'euro' })],
      ['unchanged', deadLetter({ format: 'MQHRF2', body: join(rfh2(['<usr><a>EURO</a></usr>']), 'x') })],
      ['no-destination', plainMessage({ body: 'EURO' })],
      ['segment', deadLetter({ body: 'EURO', md: { msgFlags: 6, groupId: 'g' } })],
      ['broken-rfh2', deadLetter({ format: 'MQHRF2', body: 'RFH EURO' })],
      ['sealed-body', deadLetter({ format: '', body: 'PDMQ EURO' })],
      ['counted-body', chained([DLH, 'MQIIH'], join([[0, 8, 0, 0]], textIn(HOST, 'EURO')), { own: HOST })],
      ['counted-body', deadLetter({ format: 'MQPCF', body: 'EURO' })],
      ['not-text', deadLetter({ format: '', body: '\0\x01EURO' })],
      ['undecodable', deadLetter({ body: join('EURO', hex('ff')) })],
      ['undecodable', deadLetter({ ccsid: 943, body: join('EURO', hex('83')) })],
      ['undecodable', deadLetter({ ccsid: 4, body: 'EURO' })],
      ['unencodable', deadLetter({ ccsid: 819, body: 'EURO' }), '€'],
      ['unencodable', deadLetter({ ccsid: 367, body: 'EURO' }), 'é'],
      ['unencodable', deadLetter({ ccsid: 943, body: 'EURO' }), 'ア'],
      ['empty-body', deadLetter({ body: 'EURO' }), ''],
      ['malformed', deadLetter({ body: '\uFEFF {"a":"EURO"}' }), '"'],
      ['malformed', deadLetter({ ccsid: 500, body: textIn(HOST, '<a>\x85EURO</a>') }), '&'],
      ['malformed', deadLetter({ body: '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;EURO</a>' }), '<'],
      ['too-big', deadLetter({ body: 'EURO'.repeat(2000) }), 'x'.repeat(60_000)],
      ['security', deadLetter({ reason: 2035, body: 'EURO' })],
      ['security', deadLetter({ format: 'MQDEAD', ccsid: 819, body: deadLetter({ reason: 2063, body: 'EURO' }).data })],
    ].map(([cause, message, wanted = 'EUR']) => [cause, { message, wanted }]),
  )('leaves a message: %s', async (cause, { message, wanted }) => {
    box().add(message);
    const { causes, isComplete } = await repair({ replace: 'EURO', with: wanted });
    expect([causes, isComplete, delivered()]).toEqual([[cause], false, []]);
  });

  it('takes what security refused once its reason is named', async () => {
    box().add(deadLetter({ reason: 2035, body: 'EURO' }));
    expect(await repair({ ...EURO, reason: '2035' })).toMatchObject({ overruled: 1, isComplete: true });
  });

  it('sends a group whole, or leaves it whole', async () => {
    const [first, second] = group('G', 2);
    box().add(first, deadLetter({ body: '1' }), group('H', 2, { body: 'H1' }).slice(0, 1), second);
    box().add(deadLetter({ body: 'H1', destQMgr: 'QMA', md: { groupId: 'H', msgSeqNumber: 2, msgFlags: 0x18 } }));
    expect((await repair({ replace: '1', with: 'x' })).causes).toEqual(['unchanged', 'member-left']);
    expect([box().bodies('APP.IN'), box().bodies(DLQ)]).toEqual([
      ['x', 'Hx', 'Hx'],
      ['G1', 'G2'],
    ]);
  });

  it('leaves what the journal has no room for, and stops at the limit', async () => {
    box().add(letters('EURO'.repeat(10_000), 'EURO 1', 'EURO 2'));
    const { causes, diffs } = await repair({ ...EURO, 'max-kept': '20K', limit: 1 });
    expect([causes, diffs.length, box().bodies('APP.IN')]).toEqual([['no-room'], 1, ['EUR 1']]);
  });

  it('foresees a new body that is too long for its queue', async () => {
    box().change((qm) => qm.alter('APP.IN', { maxMessageLength: 4 }));
    box().add(letters('aaaa', 'ab'));
    await repair({ replace: 'a', with: 'xx' }, undefined, async (_, plan) => {
      expect([...(await plan.forecast()).refusals]).toEqual([[plan.steps[0], 2030]]);
    });
  });
});

describe('the preview', () => {
  it('has the counts, and the diffs of the first three', async () => {
    box().add(letters('same', hex('ff'), 'a\nb\nEURO\nc', ...numbered(3, 'EURO ')));
    const { counts, diffs } = await repair({ ...EURO, 'set-property': [] });
    expect([counts, diffs.length]).toEqual([{ changed: 4, unchanged: 1, refused: 1 }, 3]);
    expect(diffs[0].lines).toEqual(['@ body, from line 2', ' b', '-EURO', '+EUR', ' c']);
  });

  it('shows each change in a long line, the first in a huge body, and properties', async () => {
    const padding = 'x'.repeat(500);
    box().add(letters(`{"a":"EURO","b":"${padding}","c":"${padding}EUROPE"}`, `${padding.repeat(500)}EURO`));
    const [long, huge] = (await repair({ ...EURO, 'set-property': ['v=2'] })).diffs.map(({ lines }) =>
      lines.join('\n'),
    );
    expect(long).toMatch(/^@ properties\n\+v=2\n[^]*\+\{"a":"EUR",[^]*\+…x+EURPE"\}$/);
    expect(huge).toMatch(/first change only.*\n-…x+EURO\n\+…x+EUR$/);
  });

  it('has a diff for a new body too, of a message that was pointed at', async () => {
    box().add(letters('old'));
    const { diffs } = await repair({ convert: true }, { name: 'text', bytes: Buffer.from('new') }, undefined, {
      isMarked: () => true,
    });
    expect(diffs[0].lines.slice(1)).toEqual(['-old', '+new']);
  });

  it('is what is put: a message that has changed since is left', async () => {
    box().add(letters('EURO 1', 'EURO 2', 'EURO 3'));
    const { totals } = await repair(EURO, undefined, ({ connection }) => {
      const open = connection.openInput.bind(connection);
      connection.openInput = async (...args) => {
        const input = await open(...args);
        const get = input.get.bind(input);
        input.get = async (...how) => {
          const got = await get(...how);
          return { ...got, data: Buffer.from(got.data.toString('latin1').replace('EURO 2', 'EURO 9'), 'latin1') };
        };
        return input;
      };
    });
    expect([[...totals.resting], box().bodies('APP.IN')]).toEqual([[['changed', 1]], ['EUR 1', 'EUR 3']]);
  });

  it('holds for a new body as well', () => {
    const message = { ...deadLetter({ body: 'old' }), token: Buffer.alloc(16) };
    expect(repairStep(message, Buffer.from('new')).replace(deadLetter({ body: 'odd' }))).toBeUndefined();
  });
});

describe('a filter', () => {
  it('runs once for each message, after the replacement, and what it gave is put', async () => {
    box().add(letters('EURO', 'EURO', 'EURO'));
    let runs = 0;
    const spool = new Spool(5, box().folder);
    await repair(
      EURO,
      filterOf((body) => Buffer.from(`${body} ${++runs}`), spool),
    );
    spool.close();
    expect(box().bodies('APP.IN')).toEqual(['EUR 1', 'EUR 2', 'EUR 3']);
  });

  describe('under a limit', () => {
    async function limited(request, meanwhile?) {
      const inputs = [];
      const filter = filterOf((body) => (inputs.push(String(body)), Buffer.from(String(body).toLowerCase())));
      return { ...(await repair(request, filter, meanwhile)), inputs };
    }

    it('is not run past it, and the rest are counted as left', async () => {
      box().add(letters('A', 'same', 'B', 'C', 'D'));
      const { inputs, totals, found } = await limited({ limit: 2 }, async (_, plan) => {
        expect((await plan.forecast()).pastLimit).toBe(2);
      });
      expect([inputs, box().bodies('APP.IN')]).toEqual([
        ['A', 'same', 'B'],
        ['a', 'b'],
      ]);
      expect({ found, ...totals }).toMatchObject({ found: 5, seen: 5, moved: 2, left: 3 });
    });

    it.each([
      [{}, ['G1', 'G2'], [], false],
      [{ 'split-groups': true }, ['G1'], ['g1'], true],
    ])('never repairs a part of a group unasked: %j', async (request, inputs, sent, isComplete) => {
      const [first, second] = group('G', 2);
      box().add(first, letters('A'), group('H', 2), second);
      expect(await limited({ ...request, limit: 1 })).toMatchObject({ inputs, isComplete });
      expect(box().bodies('APP.IN')).toEqual(sent);
    });
  });

  it('gets text as UTF-8, and other bodies as they are', async () => {
    box().add(deadLetter({ ccsid: 500, body: hex('51 15') }), deadLetter({ format: '', body: hex('00 ff') }));
    const inputs = [];
    await repair(
      {},
      filterOf((body) => (inputs.push(body), join(body, body))),
    );
    expect(inputs).toEqual([Buffer.from('é\n'), hex('00 ff')]);
    expect(delivered()).toEqual([hex('51 15 51 15'), hex('00 ff 00 ff')]);
  });

  it.each([
    ['unchanged', '{}'],
    ['empty-body', ''],
    ['empty-body', '\n'],
    ['malformed', '{'],
    ['filter-failed', hex('ff')],
  ])('leaves a message as %s if it gives %j', async (cause, output) => {
    box().add(letters('{}'));
    expect(
      (
        await repair(
          {},
          filterOf(() => Buffer.from(output)),
        )
      ).causes,
    ).toEqual([cause]);
  });

  it('keeps its output on disk with no name, and never as plain text', () => {
    const folder = box().path('spool');
    mkdirSync(folder);
    const spool = new Spool(0, folder);
    const back = spool.keep(Buffer.from('CARD-4111'));
    expect([readdirSync(folder), String(back())]).toEqual([[], 'CARD-4111']);
    if (process.platform === 'linux') {
      const leadsThere = (link) => {
        try {
          return readlinkSync(link).startsWith(folder);
        } catch {
          return false;
        }
      };
      const link = readdirSync('/proc/self/fd')
        .map((fd) => `/proc/self/fd/${fd}`)
        .find(leadsThere);
      expect(readFileSync(link, 'latin1')).not.toContain('CARD');
    }
    spool.close();
    expect(() => new Spool(0, box().path('absent')).keep(Buffer.from('x'))).toThrow('Cannot keep message data');
  });

  (process.platform === 'win32' ? describe.skip : describe)('in the shell', () => {
    const run = (command, { body = 'a', limitMs = undefined, signal = undefined } = {}) =>
      shellFilter(
        command,
        { ...process.env, DLQH_PASSWORD: 'secret', MQKEYRPWD: 'secret' },
        limitMs,
      )(Buffer.from(body), signal);

    it('has the body on stdin, need not read it, and is given no password', async () => {
      expect(String(await run('cat; printf "$DLQH_PASSWORD$MQKEYRPWD"', { body: '$(echo x)' }))).toBe('$(echo x)');
      expect(String(await run('printf b', { body: 'a'.repeat(1e6) }))).toBe('b');
    });

    it('says why it failed', async () => {
      expect(await run('echo half; echo bad >&2; exit 4')).toEqual({
        cause: 'filter-failed',
        detail: 'exit status 4: bad',
      });
    });

    it('is ended when it takes too long, writes without end, or is stopped', async () => {
      expect(await run('sleep 600 | cat', { limitMs: 1 })).toEqual({ cause: 'filter-slow' });
      expect(await run('cat /dev/zero')).toEqual({ cause: 'too-big' });
      const stop = new AbortController();
      const running = run('sleep 600', { signal: stop.signal });
      stop.abort();
      expect(await running).toEqual({ cause: 'filter-failed' });
    });
  });
});

test.each([
  [{}, 'Say what to change'],
  [{ ...EURO, all: false }, 'Say which messages'],
  [{ replace: 'a' }, 'needs "with"'],
  [{ with: '' }, 'needs "replace"'],
  [{ replace: '', with: 'a' }, 'is empty'],
  [{ replace: 'a', with: '\uFFFD' }, 'not UTF-8'],
  [{ replace: '\uD83D', with: 'a' }, 'half of a character'],
  [{ ...EURO, convert: true }, 'needs "body"'],
  [{ 'set-property': ['a'] }, 'NAME=VALUE'],
  [{ 'set-property': ['a><b=1'] }, 'NAME=VALUE'],
  [{ 'set-property': ['a=\0'] }, 'control character'],
  [{ 'set-property': ['a=1', 'usr.a=2'] }, 'more than once'],
  [{ filter: 'cat' }, 'Unrecognized key'],
])('the request %j is refused', async (request, problem) => {
  await expect(repair(request)).rejects.toThrow(problem);
});

test('the values of the edits are not recorded', () => {
  const words = [
    '--replace',
    'SECRET',
    '--with=SECRET',
    '--set-property',
    'a=SECRET',
    '--filter',
    'sed s/SECRET//',
    '--yes',
  ];
  expect(recordedCommandLine(words)).toMatch(/^--replace \S+ \S*--with=\S+ --set-property \S+ --filter \S+ --yes$/);
  expect(recordedCommandLine(words)).not.toContain('SECRET');
});
