import { whyUnputtable } from '../../src/message/unputtable.js';
import { plainMessage } from '../kit/messages.js';

test.each([
  [{ version: 3 }, 'Version is 3'],
  [{ msgType: 0 }, 'MsgType is 0'],
  [{ expiry: 0 }, 'Expiry is 0'],
  [{ expiry: -2 }, 'Expiry is -2'],
  [{ feedback: -1 }, 'Feedback is -1'],
  [{ priority: -2 }, 'Priority is -2'],
  [{ persistence: 3 }, 'Persistence is 3'],
  [{ msgFlags: 8, msgSeqNumber: 0 }, 'MsgSeqNumber is 0'],
  [{ msgFlags: 2, offset: -1 }, 'Offset is -1'],
  [{ report: 0x100 }, 'no ReplyToQ'],
  [{ format: 'MQDEAD' }, '4 of the 172 bytes'],
])('MQ refuses %j', (md, why) => {
  expect(whyUnputtable(plainMessage({ md }))?.why).toContain(why);
});

test.each([{ priority: 12 }, { persistence: 2 }, { msgSeqNumber: 0 }, { version: 1 }, { msgType: 1, replyToQ: 'R' }])(
  'MQ takes %j',
  (md) => {
    expect(whyUnputtable(plainMessage({ md }))?.why).toBeUndefined();
  },
);
