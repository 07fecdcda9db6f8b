import fc from 'fast-check';
import { asciiField, charsetOf, isLittleEndian, unpad, writableCharsetOf } from '../../src/message/charset.js';

describe('a CCSID', () => {
  it.each([
    [819, 'ascii', '41e9', 'Aé'],
    [1208, 'ascii', 'e282ac', '€'],
    [437, 'ascii', '82', 'é'],
    [850, 'ascii', '9d', 'Ø'],
    [923, 'ascii', 'a4', '€'],
    [1252, 'ascii', '80', '€'],
    [5348, 'ascii', '80', '€'],
    [37, 'ebcdic', 'c1babb', 'A[]'],
    [500, 'ebcdic', 'c14a5a', 'A[]'],
    [1047, 'ebcdic', 'c1adbd', 'A[]'],
    [273, 'ebcdic', '4a5a', 'ÄÜ'],
    [1027, 'ebcdic', '8159bfadbd', 'aｱﾟ[]'],
    [1153, 'ebcdic', '9f', '€'],
    [1140, 'ebcdic', '9f', '€'],
  ])('%d is %s, and spells %s as %s both ways', (ccsid, family, hex, text) => {
    const charset = writableCharsetOf(ccsid);
    expect(charset.family).toBe(family);
    expect(charset.decode(Buffer.from(hex, 'hex'))).toBe(text);
    expect(charset.encode(text).toString('hex')).toBe(hex);
  });

  it.each([
    [943, 546, '93fa967b', '日本'],
    [1386, 546, 'd6d0', '中'],
    [936, 546, 'b6a9b5a5', '订单'],
    [5050, 546, 'c6fccbdc', '日本'],
    [5054, 546, '1b2442467c1b284241', '日A'],
    [5035, 785, 'c10e494445ca0f81', 'A\uFFFD\uFFFDa'],
    [930, 785, '620e490f62', 'a\uFFFDa'],
    [935, 785, '5b0e49', '¥\uFFFD'],
    [1202, 273, 'ac20', '€'],
    [1200, 546, 'feff20ac', '\uFEFF€'],
    [1200, 273, 'fffeac20', '\uFEFF€'],
    [1200, 546, 'ac20', '€'],
    [1200, 273, '20ac', '€'],
    [1232, 546, '000020ac0001f600', '€😀'],
    [1234, 273, 'ac200000', '€'],
    [1236, 546, 'ac200000', '€'],
    [1236, 546, '0000feff000020ac', '\uFEFF€'],
    [1236, 273, 'fffe0000ac200000', '\uFEFF€'],
    [1232, 273, '001100000000d8000000004100', '\uFFFD\uFFFDA\uFFFD'],
  ])('%d in encoding %d reads %s as %s, but no header is written in it', (ccsid, encoding, hex, text) => {
    expect(charsetOf(ccsid, encoding).decode(Buffer.from(hex, 'hex'))).toBe(text);
    expect(writableCharsetOf(ccsid)).toBeUndefined();
  });

  it('writes a character that it lacks as a question mark', () => {
    expect(writableCharsetOf(500).encode('日').toString('hex')).toBe('6f');
    expect(writableCharsetOf(819).encode('Ċ').toString('hex')).toBe('3f');
  });

  it.each([0, -2, 65535, 2 ** 31 - 1])('%d is unknown', (ccsid) => {
    expect(charsetOf(ccsid)).toBeUndefined();
  });
});

it('takes the byte order from the low four bits of an encoding', () => {
  expect([546, 2, 273, 785, 0x221].map(isLittleEndian)).toEqual([true, true, false, false, false]);
});

it('unpads a field at its first NUL and its trailing blanks', () => {
  expect([' A B  ', 'A \0B', '\0A', '  ', 'A\t'].map(unpad)).toEqual([' A B', 'A', '', '', 'A\t']);
});

it('reads an ASCII field as a decoder does, whatever it has read before', () => {
  const field = fc.array(fc.constantFrom(0, 0x20, 0x20, 0x41, 0x42, 0x60, 0x61, 0x7f, 0xc1), { maxLength: 12 });
  fc.assert(
    fc.property(field, fc.nat(3), fc.nat(12), (values, start, width) => {
      const bytes = Buffer.from(values);
      const text = unpad(bytes.toString('latin1', start, start + width));
      expect(asciiField(bytes, start, width)).toBe(text.includes('\xc1') ? undefined : text);
    }),
    { numRuns: 3000 },
  );
});
