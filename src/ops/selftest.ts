import type * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { asRefusal } from '../mq/errors.js';
import { clientVersions } from '../mq/ibm/version.js';
import { CHECKS } from '../selftest/checks/index.js';
import { SetUpError } from '../selftest/queues.js';
import { type CheckResult, runChecks } from '../selftest/run.js';
import { type Speed, speedCheck } from '../selftest/speed.js';
import type { OpenQueue } from './connect/open-queue.js';
import { DlqhError, field, refused } from './errors.js';
import { requestOf, toggle } from './request.js';

export const selftestRequest = requestOf({
  speed: toggle('Also time a drain, against four calls for each message'),
  'sync-puts': toggle('Test dlqh as it runs with this setting: with no asynchronous puts'),
});

/** What is undefined could not be asked. */
export interface Versions {
  readonly qmgr: string;
  readonly commandLevel: number | undefined;
  readonly isZos: boolean | undefined;
  readonly client: string | undefined;
  readonly ibmmq: string;
  readonly dlqh: string;
}

export type SelftestTotals = Record<CheckResult['outcome'], number>;

export type SelftestEvent =
  | ({ readonly type: 'versions' } & Versions)
  | ({ readonly type: 'check' } & CheckResult)
  | ({ readonly type: 'speed' } & Speed)
  | ({ readonly type: 'selftest'; readonly seconds: number } & SelftestTotals);

/** Checks that a queue manager behaves as dlqh expects. It uses only the test objects, and no journal. */
export async function selftest(
  queue: OpenQueue,
  request: z.output<typeof selftestRequest>,
  stop: AbortSignal,
  report: (event: SelftestEvent) => void,
): Promise<SelftestTotals> {
  const start = performance.now();
  const { connection, connect } = queue;
  const totals = { passed: 0, failed: 0, skipped: 0 };
  const speeds: Speed[] = [];
  const checks = request.speed ? [...CHECKS, speedCheck((speed) => speeds.push(speed))] : CHECKS;
  report({ type: 'versions', ...(await versionsOf(queue)) });
  try {
    for await (const result of runChecks(checks, { connection, connect, stop, syncPuts: request['sync-puts'] })) {
      totals[result.outcome]++;
      report({ type: 'check', ...result });
    }
  } catch (error) {
    throw error instanceof SetUpError ? explained(error) : error;
  }
  const done = totals.passed + totals.failed + totals.skipped;
  if (done < checks.length) throw refused('stopped', `Stopped after ${done} of ${checks.length} checks.`);
  for (const speed of speeds) report({ type: 'speed', ...speed });
  report({ type: 'selftest', ...totals, seconds: Math.round((performance.now() - start) / 100) / 10 });
  return totals;
}

async function versionsOf({ connection, queueManager }: OpenQueue): Promise<Versions> {
  const attributes = await connection.inquireQueueManager().catch((error: unknown) => void asRefusal(error));
  const { commandLevel, isZos } = attributes ?? {};
  return { qmgr: queueManager, commandLevel, isZos, ...(await clientVersions()), dlqh: manifest.version };
}

function explained({ fault, queue }: SetUpError): DlqhError {
  const setUp = `To make the test queues and grant their use: dlqh selftest ${field('mqsc')} ${field('user')} USER | runmqsc QMGR`;
  const lost = 'If a selftest lost its connection, try again when MQ has ended that channel.';
  const texts: Record<typeof fault, [problem: string, ...advice: string[]]> = {
    missing: [`The test queue ${queue} is not defined.`, setUp],
    'not-local': [`The test queue ${queue} is not a local queue.`, 'Delete that definition.', setUp],
    'not-authorized': [`MQOPEN on ${queue} failed: the user lacks an authority (2035).`, setUp],
    foreign: [
      `The test queue ${queue} holds messages that no selftest put there. They have not been touched.`,
      'Move them away, or clear the queue, and try again.',
    ],
    uncommitted: [
      `The test queue ${queue} holds messages that dlqh cannot take, such as uncommitted ones.`,
      `DISPLAY QSTATUS(${queue}) TYPE(HANDLE) ALL shows who is using it.`,
      lost,
    ],
    'in-use': [`Another selftest is running: it holds ${queue}.`, 'Wait for it to end.', lost],
  };
  const [problem, ...advice] = texts[fault];
  return new DlqhError(fault === 'not-authorized' ? 'failed' : 'input', `test-queue-${fault}`, problem, advice);
}
