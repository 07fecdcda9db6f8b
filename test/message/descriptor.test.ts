import { BYTE_FIELDS, Descriptor, INTEGER_FIELDS, TEXT_FIELDS } from '../../src/message/descriptor.js';

describe('a message descriptor', () => {
  it('has fields that cover an MQMD after its StrucId, with no gap or overlap', () => {
    const integers = Object.values(INTEGER_FIELDS).map((offset) => [offset, 4]);
    const spans = [...integers, ...Object.values({ ...TEXT_FIELDS, ...BYTE_FIELDS })].sort(([a], [b]) => a - b);
    expect([...spans.map(([offset]) => offset), 364]).toEqual([4, ...spans.map(([offset, width]) => offset + width)]);
  });

  it("starts with MQ's defaults", () => {
    const md = Descriptor.of();
    const numbers = Object.keys(INTEGER_FIELDS).map((field) => [field, md.integer(field)]);
    expect(md.bytes.toString('latin1', 0, 8)).toBe('MD  \x02\0\0\0');
    expect(Object.fromEntries(numbers.filter(([, value]) => value !== 0))).toEqual({
      ...{ version: 2, msgType: 8, expiry: -1, encoding: 546, priority: -1 },
      ...{ persistence: 2, msgSeqNumber: 1, originalLength: -1 },
    });
    expect([md.hex('format'), md.hex('msgId')]).toEqual(['20'.repeat(8), '00'.repeat(24)]);
  });

  it('pads text with blanks and bytes with zeros, over what was there', () => {
    const md = Descriptor.of({ format: 'MQDEAD', msgId: 'longer' }).with({ format: 'AB', msgId: Buffer.of(0xab) });
    expect([md.raw('format').toString(), md.hex('msgId')]).toEqual(['AB      ', 'AB'.padEnd(48, '0')]);
  });

  it.each(['123456789', Buffer.from('123456789')])('cuts a long value and spares the next field', (putDate) => {
    const md = Descriptor.of({ putDate });
    expect([md.text('putDate'), md.text('putTime')]).toEqual(['12345678', '']);
  });

  it('is changed only in a copy', () => {
    const md = Descriptor.of({ persistence: 0 });
    expect([md.with({ persistence: 1 }).isPersistent, md.isPersistent]).toEqual([true, false]);
  });

  it.each([
    ['UTF-8', Buffer.from('voilà'), 'voilà'],
    ['Latin-1', Buffer.from('voilà', 'latin1'), 'voilà'],
    ['ended by a NUL', Buffer.from(' app \0junk'), ' app'],
  ])('reads text that is %s, and keeps its bytes', (_, putApplName, text) => {
    const md = Descriptor.of({ putApplName });
    expect(md.text('putApplName')).toBe(text);
    expect(md.raw('putApplName').subarray(0, putApplName.length)).toEqual(putApplName);
  });

  it('cannot be made from a version 1 MQMD', () => {
    expect(() => new Descriptor(Buffer.alloc(324))).toThrow(/364 bytes, not 324/);
  });
});
