import { CallThread } from '../../../src/mq/ibm/call-thread.js';
import { useWorkspace } from '../../kit/program.js';

const workspace = useWorkspace();

/** Each answer says how many calls its thread had made before. */
const ADDON = 'let calls = 0; exports.Inq = exports.Cmit = () => ({ before: calls++ });';

it('makes a commit before the inquiries that were waiting', async () => {
  const thread = new CallThread(workspace().path(workspace().file('addon.cjs', ADDON)));
  const inquiries = [1, 2, 3].map((hConn) => thread.call('Inq', hConn, 1, []));
  expect(await thread.call('Cmit', 4)).toMatchObject({ before: 0 });
  await Promise.all(inquiries);
});
