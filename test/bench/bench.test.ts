import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { stripDeadLetterHeader } from '../../src/message/dead-letter-header.js';
import { MemoryQueueManager } from '../../src/mq/memory/queue-manager.js';
import { describeWithStandIn } from '../stand-in/index.js';
import { Flood, TARGET } from './flood.js';

describeWithStandIn('the benchmark', () => {
  it('runs, with tiny counts', async () => {
    const cases = [
      'lan-persistent-2k',
      'rules',
      'check',
      'idle',
      'huge',
      'paced',
      'million-ignored',
      'summary',
      'history',
    ];
    const args = ['scripts/bench.js', '--scale', '0.001', ...cases];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    for (const name of cases) expect(stdout).toContain(`\n${name}`);
    expect(stdout).toMatch(/\d times the baseline\n.*Every case ran/s);
  });

  it.each([
    ['in place 1', [2, 1], 2048],
    ['altered', [1, 2], 2047],
    ['1 messages arrived, not 2', [1], 2048],
  ])('notices a wrong delivery: %s', (complaint, numbers, bytes) => {
    const flood = new Flood({ count: 2 });
    const queueManager = new MemoryQueueManager({ name: 'QMA', storage: flood });
    for (const number of numbers) {
      const { md, data } = stripDeadLetterHeader(flood.letter(number));
      queueManager.add(TARGET, { md, data: Buffer.from(data.subarray(0, bytes)), length: bytes });
    }
    expect(() => flood.expectDelivered(2)).toThrow(complaint);
  });
});
