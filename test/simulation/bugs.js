/** Faults that are planted in the source as it is bundled, each with the check that has to catch it. */
export const BUGS = {
  'commits-a-failed-put': {
    breaks: 'never lost',
    file: 'src/engine/batch.ts',
    find: 'store }, spoilsBatch: true }',
    put: 'store }, spoilsBatch: false }',
  },
  'puts-to-a-topic': {
    breaks: 'never lost',
    file: 'src/engine/batch.ts',
    find: "if (output.resolved.queue !== '') return output;",
    put: 'return output;',
  },
  'restores-without-a-claim': {
    breaks: 'never lost',
    file: 'src/journal/restoration.ts',
    find: 'throw new ClaimedError();',
    put: 'continue;',
  },
  'keeps-the-headers-ccsid': {
    breaks: 'never altered',
    file: 'src/message/dead-letter-header.ts',
    find: 'ccsid: header.ccsid,',
    put: '',
  },
  'passes-over-ignore': {
    breaks: 'untouched',
    file: 'src/rules/route.ts',
    find: 'met.push(rule);',
    put: "if (rule.action.kind === 'IGNORE') continue; met.push(rule);",
  },
  'discards-without-a-failure': {
    breaks: 'never untried',
    file: 'src/engine/attempts.ts',
    find: '!hasUsedUpRule || tally.putFailed',
    put: 'true',
  },
  'twins-share-attempts': {
    breaks: 'never untried',
    file: 'src/engine/lineage.ts',
    find: 'other.movedAt === undefined && (await isOnQueue(other.identity))',
    put: 'false',
  },
  'puts-behind-a-refusal': {
    breaks: 'in order',
    file: 'src/engine/targets.ts',
    find: "isLastAttempt ? 'put' : 'hold'",
    put: "'put'",
  },
  'overtakes-a-waiting-message': {
    breaks: 'in order',
    file: 'src/engine/targets.ts',
    find: 'position > state.waitsFrom || ',
    put: '',
  },
  'never-rewinds': {
    breaks: 'never stuck',
    file: 'src/mq/cursor.ts',
    find: "this.#at = 'first';",
    put: '',
  },
  'forgets-deliveries': {
    breaks: 'never in a loop',
    file: 'src/engine/attempts.ts',
    find: 'add(tally.counts, rule, 0, 1)',
    put: 'add(tally.counts, rule, 0, 0)',
  },
  'records-a-doubt-as-done': {
    breaks: 'true record',
    file: 'src/journal/ledger.ts',
    find: "if (outcome.kind === 'in-doubt') return this.scribe.unanswered(batch, outcome.reason);",
    put: '',
  },
  'offers-a-doubtful-copy': {
    breaks: 'true record',
    file: 'src/journal/restoration.ts',
    find: "state === 'in-doubt' || ",
    put: '',
  },
  'audits-no-discards': {
    breaks: 'true audit',
    file: 'src/engine/audit.ts',
    find: 'const text = audit.describe({',
    put: 'if (!step.delivery) return; const text = audit.describe({',
  },
};
