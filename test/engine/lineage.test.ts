import { UNTRIED } from '../../src/engine/attempts.js';
import { identify } from '../../src/engine/identity.js';
import { Lineage } from '../../src/engine/lineage.js';
import { readLetter } from '../../src/message/letter.js';
import { deadLetter } from '../kit/messages.js';

const letter = readLetter(deadLetter());
const twin = (token) => identify(letter, Buffer.alloc(16, token));
const tally = { ...UNTRIED, counts: [{ rule: 'RETRY', failed: 0, delivered: 1 }] };

it('twins that come back together each take a past, though the first has been moved again', async () => {
  const pasts = [1, 2].map((token) => ({ identity: twin(token), tally, deadLetteredAt: 0, movedAt: 2000 }));
  const lineage = new Lineage({ recall: () => pasts });
  const returns = (token) => lineage.trace({ identity: twin(token), deadLetteredAt: 2000 }, 9000, async () => false);
  lineage.beginSweep(1000);
  expect(await returns(3)).toBe(pasts[1]);
  lineage.moved({ identity: twin(3), tally, deadLetteredAt: 2000, movedAt: 9000 });
  expect(await returns(4)).toBe(pasts[0]);
  expect(await returns(5)).toBeUndefined();
});
