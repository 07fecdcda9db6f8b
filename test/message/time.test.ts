import fc from 'fast-check';
import { stampOfTime, timeOfStamp } from '../../src/message/time.js';

describe('a put date and time', () => {
  it.each([
    ['20240229', '23595999', '2024-02-29T23:59:59.990Z'],
    ['20250115', '0930', '2025-01-15T09:30:00.000Z'],
    ['20250115', '', '2025-01-15T00:00:00.000Z'],
    ['20161231', '23596000', '2017-01-01T00:00:00.000Z'],
  ])('%s %s is %s', (putDate, putTime, time) => {
    expect(timeOfStamp({ putDate, putTime })).toBe(Date.parse(time));
  });

  it.each([
    ['', ''],
    ['00000000', '00000000'],
    ['20251301', ''],
    ['20250229', ''],
    ['20250431', ''],
    ['00250115', ''],
    ['20250115', '24000000'],
    ['20250115', '09:30:00'],
  ])('%j %j is no time', (putDate, putTime) => {
    expect(timeOfStamp({ putDate, putTime })).toBeUndefined();
  });

  it('keeps a time to the hundredth of a second', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: Date.UTC(2200, 0) }), (time) => {
        expect(timeOfStamp(stampOfTime(time))).toBe(time - (time % 10));
      }),
    );
  });
});
