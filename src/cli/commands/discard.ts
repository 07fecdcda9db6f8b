import { discardRequest, planDiscard } from '../../ops/change/discard.js';
import { notDeadQueueLines } from '../../report/change/plan.js';
import { keepingLines } from '../../report/run/attempts.js';
import { change } from '../change.js';
import { defineCommand } from '../command.js';
import { changeFlags } from '../flags/shared.js';
import { originAdvice, restoreCommand } from '../hints/follow-up.js';

export default defineCommand({
  request: discardRequest.safeExtend(changeFlags),
  examples: [
    ["dlqh discard QMA --destq 'AMQ.*'", 'Show, ask, then remove replies that nobody waits for'],
    ['dlqh discard --msgid 414D5120514D41… --yes', 'Remove one message, from a script'],
  ],
  run: (request, call) =>
    change(
      request,
      call,
      (queue, context) => planDiscard(queue, request, context),
      ({ queue, keeping, strays, otherDeadQueue }) => ({
        details: [...notDeadQueueLines(queue, otherDeadQueue), ...keepingLines(keeping)],
        advice: originAdvice(strays, queue, call.given),
        afterwards: ({ totals, runId: run }) =>
          keeping && totals.discarded + totals.inDoubt > 0
            ? ['To undo this:', `  ${restoreCommand(queue, { run }, call.given)}`]
            : [],
      }),
    ),
});
