import fc from 'fast-check';
import { IndexSet } from '../../../src/mq/memory/index-set.js';
import { MemoryQueueManager } from '../../../src/mq/memory/queue-manager.js';
import { bodyOf, plainMessage } from '../../kit/messages.js';
import { application, bodies } from './rig.js';

test('an IndexSet finds the next member as a sorted list would', () => {
  const index = fc.oneof(fc.nat(70), fc.nat(1100), fc.nat(40_000));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), index, index), { size: 'medium' }), (steps) => {
      const set = new IndexSet();
      let members = [];
      for (const [adds, at, from] of steps) {
        const chosen = adds ? at : (members[at % (members.length + 1)] ?? at);
        set[adds ? 'add' : 'delete'](chosen);
        members = [...members.filter((member) => member !== chosen), ...(adds ? [chosen] : [])].sort((a, b) => a - b);
        expect(set.from(from)).toBe(members.find((member) => member >= from));
      }
    }),
  );
});

/** A queue as a plain list, searched from its head each time. */
class ListQueue {
  items = [];
  cursor = undefined;

  static order = (a, b) => b.priority - a.priority || a.number - b.number;

  put(item) {
    this.items = [...this.items, item].sort(ListQueue.order);
  }

  in = (...states) => this.items.filter(({ state }) => states.includes(state));

  browse(at) {
    if (at === 'first') this.cursor = undefined;
    const found = this.in('available').find((item) => !this.cursor || ListQueue.order(this.cursor, item) < 0);
    this.cursor = found ?? this.cursor;
    return found;
  }
}

test('any mix of puts, gets, commits and backouts gives the order and depth of a plain list', async () => {
  const kinds = ['put', 'put', 'put', 'settle', 'settle', 'first', 'next', 'next', 'get', 'end', 'take'];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.nat(2));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 300, size: 'max' }), async (steps) => {
      const queueManager = new MemoryQueueManager({ name: 'QM', deadLetterQueue: 'DLQ' });
      const { connection, input, browse } = await application(queueManager);
      const list = new ListQueue();
      let token;
      for (const [number, [kind, choice]] of steps.entries()) {
        if (kind === 'put') {
          const message = plainMessage({ body: `${number}`, md: { priority: 4 * choice } });
          const work = queueManager.addUncommitted('DLQ', message);
          list.put({ number, body: `${number}`, priority: choice, state: 'arriving', work });
        } else if (kind === 'settle') {
          const item = list.in('arriving').at(-choice);
          item?.work[choice < 2 ? 'commit' : 'backout']();
          if (item) item.state = choice < 2 ? 'available' : 'gone';
        } else if (kind === 'first' || kind === 'next') {
          const found = await browse(kind);
          expect(found && bodyOf(found)).toBe(list.browse(kind)?.body);
          token = found?.token ?? token;
        } else if (kind === 'get' && list.cursor) {
          const got = await input.get(token, 10);
          expect(got && bodyOf(got)).toBe(list.cursor.state === 'available' ? list.cursor.body : undefined);
          if (got) list.cursor.state = 'leaving';
        } else if (kind === 'end') {
          await connection[choice ? 'commit' : 'backout']();
          for (const item of list.in('leaving')) item.state = choice ? 'gone' : 'available';
        } else if (kind === 'take') {
          const [taken, [item]] = [queueManager.take('DLQ'), list.in('available')];
          expect(taken && bodyOf(taken)).toBe(item?.body);
          if (item) item.state = 'gone';
        }
        expect(queueManager.depth('DLQ')).toBe(list.in('arriving', 'available').length);
      }
      expect(bodies(queueManager, 'DLQ')).toEqual(list.in('available', 'leaving').map(({ body }) => body));
    }),
    { numRuns: 40 },
  );
});
