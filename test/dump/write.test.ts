import fc from 'fast-check';
import { dumpHeader, dumpMessage } from '../../src/dump/write.js';
import { Descriptor } from '../../src/message/descriptor.js';
import { wholeMessage } from '../../src/message/message.js';
import { LONG_AGO, plainMessage } from '../kit/messages.js';
import { contentOf, read } from './kit.js';

const ORIGIN = { queueManager: 'QMA', queue: 'SITE.DLQ' };

const dumpOf = (messages, origin = ORIGIN) =>
  Buffer.concat([dumpHeader(origin, LONG_AGO), ...messages.flatMap((message) => [...dumpMessage(message)])]);

const linesOf = (message) => dumpOf([message]).toString('latin1').split('\n');

describe('writing a dump', () => {
  it('opens as dmpmqmsg requires, and says where the messages came from', async () => {
    expect(linesOf(plainMessage()).slice(0, 4)).toEqual([
      expect.stringMatching(/^\* DMPMQMSG Version:/),
      '* Qmgr  = QMA',
      '* Queue = SITE.DLQ',
      '',
    ]);
    expect((await read(dumpOf([plainMessage()])))[0].origin).toEqual(ORIGIN);
  });

  it("writes dmpmqmsg's codes, then 25 bytes to a line", () => {
    const lines = linesOf(plainMessage({ body: Buffer.alloc(26, 0xab) })).slice(4);
    expect(lines.map((line) => line.slice(2, 5)).join(' ')).toMatch(
      'VER RPT MST EXP FDB ENC CCS FMT PRI PER MSI COI BOC RTQ RTM USR ACC AIX PAT PAN PTD PTT AOX GRP MSQ OFF MSF ORL',
    );
    expect(lines).toEqual(expect.arrayContaining(['A FMT MQSTR   ', 'A EXP -1', 'A AOX 20202020']));
    expect(lines.slice(28)).toEqual([`X ${'AB'.repeat(25)}`, 'X AB', '', '']);
  });

  it('writes an empty body as a bare X line', () => {
    expect(linesOf(plainMessage({ body: '' })).slice(32)).toEqual(['X ', '', '']);
  });

  it('lets no field or name add a line or drive a terminal', async () => {
    const message = plainMessage({ md: { putApplName: 'a\nX 41\r\x1b[2J\u009b\u202e', replyToQ: 'Q\0junk' } });
    const file = dumpOf([message], { queueManager: 'QMA', queue: 'Q\nN\nX 42' });
    expect(file.toString('latin1')).toMatch(/^[ -~\n]*$/);
    expect(linesOf(message)).toContain(`A RTQ ${'Q'.padEnd(48)}`);
    expect((await read(file)).map(contentOf)).toEqual([contentOf(message)]);
  });

  it('lets an edit of a field win over its exact bytes', async () => {
    const file = dumpOf([plainMessage({ md: { replyToQ: 'OLD\0' } })]).toString();
    const [{ md }] = await read(file.replace('A RTQ OLD', 'A RTQ NEW'));
    expect(md.raw('replyToQ').toString()).toBe('NEW'.padEnd(48));
  });

  it.each([51_200, 1_000_001])('writes a message of %d bytes in small pieces', async (length) => {
    const message = plainMessage({ body: Buffer.alloc(length, 'abcdefg') });
    expect(Math.max(...Array.from(dumpMessage(message), (piece) => piece.length))).toBeLessThan(120_000);
    expect((await read(dumpOf([message])))[0].data.equals(message.data)).toBe(true);
  });

  it('gives back every byte of any message, whole or cut, under any chunking', async () => {
    const awkward = fc.constantFrom(0, 9, 10, 13, 0x20, 0x41, 0x85, 0xa0, 0xc2, 0xc3);
    const fields = fc.oneof(
      fc.uint8Array({ minLength: 360, maxLength: 360 }),
      fc.array(awkward, { minLength: 360, maxLength: 360 }),
    );
    const message = fc
      .tuple(fields, fc.uint8Array({ maxLength: 120, size: 'max' }), fc.constantFrom(0, 0, 1, 5000))
      .map(([fields, data, missing]) => ({
        ...wholeMessage(new Descriptor(Buffer.from([...Buffer.from('MD  '), ...fields])), Buffer.from(data)),
        length: data.length + missing,
      }));
    const sizes = fc.array(fc.integer({ min: 1, max: 500 }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(fc.array(message, { maxLength: 3 }), sizes, async (messages, sizes) => {
        expect((await read(dumpOf(messages), sizes)).map(contentOf)).toEqual(messages.map(contentOf));
      }),
    );
  });
});
