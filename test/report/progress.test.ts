import { PassThrough } from 'node:stream';
import { ProgressBar } from '../../src/report/progress.js';

it('a progress bar shows done, total, rate and time left, once the work has taken a while', () => {
  const stream = Object.assign(new PassThrough(), { isTTY: true, columns: 80 });
  let now = 0;
  const bar = new ProgressBar(stream, () => now);
  bar.update(0, 200_000);
  expect(stream.read()).toBeNull();
  now = 2000;
  bar.update(3000, 200_000);
  bar.finish();
  expect(stream.read().toString()).toContain('3,000 of 200,000, 1,500 a second, 2m left');
});
