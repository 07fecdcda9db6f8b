import { MQ } from '../../message/symbols.js';
import { type CheckedDump, checkDump, loadRequest, planLoad } from '../../ops/change/load.js';
import { LoadOrder } from '../../ops/change/load-order.js';
import { type PlanResult } from '../../ops/change/plan.js';
import { holdDumpFile } from '../../ops/dump-file.js';
import { badInput } from '../../ops/errors.js';
import { asTyped, objectName, optional } from '../../ops/request.js';
import { type LoadPlan, tooLongLine, unfinishedLoadLines } from '../../report/change/load.js';
import { loadLines, plannedJson, targetLines } from '../../report/change/plan.js';
import { flagWords } from '../../report/text/flags.js';
import { plural } from '../../report/text/text.js';
import { DRY_RUN, execute } from '../change.js';
import { type CliCall, defineCommand, without } from '../command.js';
import { onQueue } from '../connect.js';
import { changeFlags } from '../flags/shared.js';
import { suggest } from '../hints/suggest.js';
import { limitAdvice, partAdvice } from '../hints/whole-group.js';
import { doneIf } from '../terminal/exit.js';

export default defineCommand({
  request: loadRequest.safeExtend({
    from: optional('The dmpmqmsg file or amqsbcg listing; - is stdin', asTyped),
    ...changeFlags,
    queue: optional("The queue to put them on. Otherwise DLQH_QUEUE, or the queue manager's DEADQ", objectName),
  }),
  examples: [
    ['dlqh load QMA PARKED --from dlq.dump', 'Check the file, show, ask, then put'],
    ['dlqh load QMA PARKED --from dlq.dump --skip 5000', 'Go on after 5,000 were loaded'],
  ],
  async run(request, call) {
    if (!request.from) throw badInput('Name the file to load, with --from.');
    const held = new LoadOrder(await holdDumpFile(request.from, call.context), request['split-groups']);
    try {
      const dump = await checkDump(held, request, call.context);
      return await onQueue(request, call, { access: request['dry-run'] ? 'read' : 'write' }, async (queue) => {
        const plan = await planLoad(queue, request, dump, call.context);
        const afterwards = (result: PlanResult) => unfinishedLoadLines(plan, result, request, resumer(plan, call));
        const status = request['dry-run']
          ? await rehearse(plan, dump, request.json, call)
          : await execute(plan, () => loadLines(dump, queue, call.err.palette), { afterwards }, request, call);
        const given = without(call.given, ['skip']);
        // Once it has run, the command for the rest takes that group too.
        call.err.lines([...partAdvice(plan, given), ...limitAdvice(plan.result ? undefined : plan.cut, plan, given)]);
        if (request['dry-run']) call.err.line(DRY_RUN);
        return status;
      });
    } finally {
      await held.close();
    }
  },
});

async function rehearse(plan: LoadPlan, dump: CheckedDump, json: boolean | undefined, { out, err }: CliCall) {
  const forecast = await plan.forecast();
  const { refusal, maxMessageLength } = forecast.targets[0] ?? {};
  const tooLong = await plan.firstTooLong(maxMessageLength);
  const reached = tooLong?.before ?? plan.allowed;
  async function* records(done = 0) {
    for await (const job of plan.jobs()) {
      const isTooLong = done === tooLong?.before;
      if ((done += job.length) > reached && !isTooLong) return;
      for (const step of job) yield plannedJson(step, isTooLong ? MQ.MQRC_MSG_TOO_BIG_FOR_Q : refusal);
    }
  }
  const stop = reached < dump.total ? [`It would stop after ${plural(reached, 'message')}.`] : [];
  await out.print(json ? records() : [...loadLines(dump, plan.queue, out.palette), ...stop]);
  (json ? err : out).lines([...(tooLong ? [tooLongLine(tooLong.span)] : []), ...targetLines(forecast)]);
  return doneIf(refusal === undefined && !tooLong && plan.staying.length === 0 && plan.allowed > 0);
}

/** Gives the command that loads at most `limit` of the messages after the first `skip`. */
const resumer =
  ({ queue }: LoadPlan, { given }: CliCall) =>
  (skip: number, limit: number) => {
    // The rest is asked about anew, but nobody can be asked when the dump comes through stdin.
    const flags = {
      from: undefined,
      ...without(given, ['qmgr', 'queue', 'limit', 'skip']),
      yes: given['from'] === '-',
    };
    const rest = { limit: limit > 0 && limit < Infinity && limit, skip: skip > 0 && skip };
    return suggest('load', queue.queueManager, queue.queue, ...flagWords(flags), ...flagWords(rest));
  };
