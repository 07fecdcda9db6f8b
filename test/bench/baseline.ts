// The yardstick: a browse, a get, a put and a commit for each message, as IBM's handler makes. It is as fast as those
// calls allow: they block, and it has no rules, journal or output. Usage: baseline QMGR QUEUE
import { DEAD_LETTER_HEADER_LENGTH } from '../../src/message/dead-letter-header.js';
import { Descriptor } from '../../src/message/descriptor.js';
import { MQ } from '../../src/message/symbols.js';
import { loadClient } from '../../src/mq/ibm/client.js';
import { MQCC, MQCNO, MQGMO, MQOO, MQPMO } from '../../src/mq/ibm/constants.js';
import { DescriptorArea, GetOptions, PutOptions } from '../../src/mq/ibm/structures.js';

const [queueManager, queue] = process.argv.slice(2);
const { native, structure } = loadClient();

function checked(result) {
  if (result.jsCc !== MQCC.OK && result.jsCc !== MQCC.WARNING) throw new Error(`A call failed with ${result.jsRc}`);
  return result;
}

const cno = structure('MQCNO', { Options: MQCNO.HANDLE_SHARE_BLOCK | MQCNO.RECONNECT_DISABLED });
const { jsHConn: hConn } = checked(native.Connx(queueManager, cno));

function open(ObjectName, options) {
  const od = structure('MQOD', { ObjectName, DynamicQName: '' });
  return checked(native.Open(hConn, od, options | MQOO.FAIL_IF_QUIESCING)).jsHObj;
}

const input = open(queue, MQOO.BROWSE | MQOO.NO_READ_AHEAD | MQOO.INPUT_SHARED | MQOO.SAVE_ALL_CONTEXT);
const outputs = new Map<string, number>();
const [md, gmo, pmo] = [new DescriptorArea(), new GetOptions(), new PutOptions()];
const header = Buffer.alloc(DEAD_LETTER_HEADER_LENGTH);
let data = Buffer.alloc(0);

function get(options, token, buffer) {
  gmo.write(options | MQGMO.FAIL_IF_QUIESCING | MQGMO.PROPERTIES_FORCE_MQRFH2, 0, token);
  return native.Get(hConn, input, md.bytes, gmo.bytes, buffer);
}

md.write(Descriptor.of());
pmo.write(MQPMO.SYNCPOINT | MQPMO.FAIL_IF_QUIESCING | MQPMO.SYNC_RESPONSE | MQPMO.PASS_ALL_CONTEXT, input);
for (;;) {
  const browsed = get(MQGMO.BROWSE_NEXT | MQGMO.ACCEPT_TRUNCATED_MSG, undefined, header);
  if (browsed.jsRc === MQ.MQRC_NO_MSG_AVAILABLE) break;
  const length = checked(browsed).jsDatalen;
  if (data.length < length) data = Buffer.alloc(length);
  checked(get(MQGMO.SYNCPOINT, gmo.readToken(), data));

  const target = header.toString('latin1', 12, 60).trimEnd();
  if (!outputs.has(target)) outputs.set(target, open(target, MQOO.OUTPUT | MQOO.BIND_ON_OPEN | MQOO.PASS_ALL_CONTEXT));
  // The header's Encoding, CodedCharSetId and Format stand together, as the MQMD's do.
  header.copy(md.bytes, 24, 108, 124);
  checked(native.Put(hConn, outputs.get(target), md.bytes, pmo.bytes, data.subarray(header.length, length)));
  checked(native.Cmit(hConn));
}
checked(native.Disc(hConn));
