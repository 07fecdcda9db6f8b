import { readBodyFile } from '../../ops/change/body-file.js';
import { Spool } from '../../ops/change/spool.js';
import { type RepairPlan, checkRepair, planRepair, repairRequest } from '../../ops/change/repair.js';
import { notEmpty, optional } from '../../ops/request.js';
import {
  bulkLines,
  countLines,
  diffLines,
  originalText,
  previewJson,
  repairLines,
} from '../../report/change/repair.js';
import { type Palette, when } from '../../report/text/text.js';
import { type PlanTexts, change } from '../change.js';
import { type Given, defineCommand } from '../command.js';
import { shellFilter } from '../filter.js';
import { changeFlags } from '../flags/shared.js';
import { idsOf, originAdvice, restoreCommand } from '../hints/follow-up.js';

export default defineCommand({
  request: repairRequest.safeExtend({
    filter: optional('A shell command that gets each body on stdin, and writes the new one to stdout', notEmpty),
    body: optional('The file with the new body of one message; - is stdin', notEmpty),
    ...changeFlags,
  }),
  examples: [
    ["dlqh repair QMA --destq 'PAY.*' --replace EURO --with EUR", 'Show the changes, ask, then send them on'],
    ['dlqh repair QMA --destq APP.IN --set-property schema=v2', 'Set a property of each'],
    ["dlqh repair QMA --destq APP.IN --filter 'jq -cj .order'", 'Have a program make each new body'],
    ['dlqh show --msgid 414D5120514D41… --body > body.xml', 'Save one body, to edit it'],
    ['dlqh repair --msgid 414D5120514D41… --body body.xml', 'Show, ask, then replace that message'],
  ],
  async run(request, call) {
    const { body, filter, json, 'dry-run': isDryRun = false } = request;
    checkRepair(request, { body: body !== undefined, filter: filter !== undefined }, call.context);
    const file = body === undefined ? undefined : await readBodyFile(body, call.context);
    const spool = new Spool();
    const source = filter === undefined ? file : { run: shellFilter(filter, call.env), spool };
    const { palette } = isDryRun && !json ? call.out : call.err;
    try {
      return await change(
        request,
        call,
        async (queue, context) => {
          const plan = await planRepair(queue, request, source, context);
          if (json && !file && plan.found > 0) await call.out.print(previewJson(plan, isDryRun));
          return plan;
        },
        (plan) =>
          file
            ? textsForBody(plan, file.name + (request.convert ? ', converted' : ''), palette, call.given)
            : textsForEdits(plan, isDryRun, palette, call.given),
      );
    } finally {
      spool.close();
    }
  },
});

function textsForBody(plan: RepairPlan, source: string, palette: Palette, given: Given): PlanTexts {
  const {
    queue,
    keeping,
    strays,
    steps: [step],
    change: made,
  } = plan;
  return {
    details: made
      ? [
          ...repairLines(made.message, made.body, source),
          ...diffLines(plan, palette),
          originalText(made.message, keeping),
        ]
      : [],
    advice: originAdvice(strays, queue, given, 'repair'),
    afterwards: ({ totals }) =>
      keeping && step && totals.moved > 0
        ? ['To have the original back as well:', `  ${restoreCommand(queue, idsOf(step.ref, 1), given)}`]
        : [],
  };
}

function textsForEdits(plan: RepairPlan, isDryRun: boolean, palette: Palette, given: Given): PlanTexts {
  const { queue, keeping, strays, staying, needsConsent } = plan;
  return {
    details: [...diffLines(plan, palette), ...countLines(plan), ...bulkLines(plan)],
    advice: [
      // With nothing to agree to, there is no preview.
      ...when(!needsConsent && !isDryRun, ...countLines(plan)),
      ...when(
        staying.some(({ cause }) => cause === 'security'),
        'To repair what security refused, check who sent it, then select it by --reason or by its id.',
      ),
      ...originAdvice(strays, queue, given, 'repair'),
    ],
    afterwards: ({ totals }) =>
      keeping && totals.moved > 0
        ? ['To have an original back as well:', `  ${restoreCommand(queue, { msgid: 'MSGID' }, given)}`]
        : [],
  };
}
