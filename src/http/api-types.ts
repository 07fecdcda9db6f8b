// What the console's server and its page say to each other. The page imports this file as types only, so it imports
// nothing and holds no value.
//
// - The server serves the files in dist/console/ (beside its own bundle), with no token: `/` is index.html, and
//   `/NAME` is any other file there. It compresses them. Views have their addresses in the hash (`/#/queue/…`).
// - The policy allows scripts, styles, images and requests from this origin, `data:` images, and inline styles.
// - Everything under /api needs `Authorization: Bearer TOKEN`. The first address is `/#token=TOKEN`.
// - A POST takes JSON. A GET takes its request as the query string. Any failure is a `Problem`.
// - Long work is followed by asking again, about twice a second, until its `state` has ended.
// - Times are ISO 8601 in UTC. Every string may hold text from a message: show it as text, never as markup.

/** Each route, with its request and its answer. */
export interface Api {
  'GET /api/session': { request: undefined; response: Session };
  /** The worst first. With `qmgr`, only that one: ask for each, so that one that hangs holds up no other. */
  'GET /api/status': { request: { qmgr?: string }; response: StatusRecord[] };
  'POST /api/find': { request: { value: string }; response: FindResult };

  /** The first request for a queue starts its browse. Later ones answer from memory, until `refresh`. */
  'POST /api/queue': { request: QueueName & Filter & { refresh?: boolean }; response: QueueView };
  /** In the queue's order. `limit` is at most 200. */
  'POST /api/queue/rows': { request: QueueName & Filter & { offset: number; limit: number }; response: Rows };

  /** `id` is a row's, or a MsgId in hex, which gives the first message that has it. 404 if it has left the queue. */
  'GET /api/message': { request: QueueName & { id: string; origin?: string }; response: MessageView };
  /** 403 with --no-bodies. */
  'GET /api/message/body': { request: QueueName & { id: string }; response: BodyView };

  'POST /api/plans': { request: PlanRequest; response: PlanView };
  'GET /api/plans/:id': { request: undefined; response: PlanView };
  /** 202. 403 without --allow-changes, 400 without a required note, 409 the second time, 404 once it has lapsed. */
  'POST /api/plans/:id/run': { request: { note?: string }; response: PlanView };
  /** It ends after its open unit of work. */
  'POST /api/plans/:id/stop': { request: Record<string, never>; response: PlanView };
  /** A new plan, not yet run, that restores exactly what this one discarded. */
  'POST /api/plans/:id/undo': { request: Record<string, never>; response: PlanView };

  /** The newest first. `limit` is at most 200. */
  'GET /api/history': { request: HistoryFilter & { offset?: string; limit?: string }; response: HistoryPage };
  /** The runs that have a matching record, with the totals of those records. The newest first. */
  'GET /api/history/runs': { request: HistoryFilter; response: { runs: RunRow[]; notices: string[] } };
  /** For a message that has left its queue too. */
  'GET /api/history/stories': { request: { msgid: string; qmgr?: string }; response: { stories: StoryView[] } };
  /** text/csv, as `dlqh history --csv`. It needs the token, so fetch it and save the blob. */
  'GET /api/history.csv': { request: HistoryFilter & { latest?: 'true' }; response: string };

  /** The table that the configuration names for this queue. */
  'GET /api/table': { request: QueueName; response: { name: string | null; text: string | null } };
  /** Quick enough for each pause in typing. */
  'POST /api/table/check': { request: { text: string }; response: TableCheckView };
  /** From the headers already browsed. With `trial`, it browses for what BODY and PROPERTY need (403 with --no-bodies). */
  'POST /api/table/routes': {
    request: QueueName & { text: string; trial?: boolean; origin?: string };
    response: TableRoutes;
  };
}

/** The body of every answer from 400 up. 502 is a queue manager or a journal that failed. */
export interface Problem {
  code: string;
  error: string;
  /** What to do next, a line each. */
  advice: string[];
}

export interface QueueName {
  qmgr: string;
  queue: string;
}

export interface Session {
  version: string;
  /** A dump is one queue, and has no plans and no history. */
  source: 'estate' | 'queue-manager' | 'sandbox' | 'dump';
  allowChanges: boolean;
  /** False with --no-bodies: no body, property, key, repair, text search or trial. */
  bodies: boolean;
  queueManagers: { name: string; isSandbox: boolean; requireNote: boolean }[];
  owners: string[];
  /** The names of the business keys. */
  keys: string[];
}

// The estate

/** As `dlqh status --json`. A queue manager that failed has one record, with a null `queue`. */
export interface StatusRecord {
  type: 'status';
  qmgr: string;
  queue: string | null;
  kind: 'dead-letter' | 'backout' | 'other' | null;
  origins: string[];
  depth: number | null;
  maxDepth: number | null;
  oldest: string | null;
  topReason: number | null;
  topDestQ: string | null;
  owner: string | null;
  error: string | null;
  mqReason: number | null;
  /** Whether the cause is from the first messages only. */
  sampled: boolean;
  /** These two are the console's own. */
  topReasonName: string | null;
  /** What to do about `error`. */
  advice: string[];
}

export interface FindResult {
  /** As `dlqh find --json`, exact matches first. */
  found: {
    qmgr: string;
    queue: string;
    msgId: string;
    key: string | null;
    state: 'present' | 'moved' | 'discarded' | 'in-doubt';
    target: string | null;
    time: string | null;
    user: string | null;
  }[];
  /** Whether there are more than these. */
  isCut: boolean;
  /** The places that could not be read. If there are any, "not found" is not certain. */
  problems: string[];
}

// A queue

/** The keys are the flags' names, and the values are as they would be typed. Leave out a key that is not used. */
export interface SelectionFlags {
  all?: boolean;
  msgid?: string;
  msgids?: string[];
  correlid?: string;
  groupid?: string;
  reason?: string;
  destq?: string;
  owner?: string;
  'dead-since'?: string;
  'dead-until'?: string;
  /** Text in the body or a property. It browses the queue again, as do `key` and BODY or PROPERTY in `where`. */
  grep?: string;
  key?: string;
  where?: string;
  origin?: string;
  limit?: string;
}

/** All that is given must hold. A plan takes the same two keys, to act on everything that matches. */
export interface Filter {
  /** The `id` of a cause. It outlives a refresh, so it can be a part of an address. */
  cause?: string;
  selection?: SelectionFlags;
}

export interface QueueView extends QueueName {
  kind: StatusRecord['kind'];
  /** On a backout queue: the queues that back out to it, and the one that its messages are taken to be from. */
  origins: string[];
  origin: string | null;
  /** `searching`: the browse is done, and the filter is still being tried. Counts grow until `ready`. */
  state: 'browsing' | 'searching' | 'ready' | 'failed';
  problem: Problem | null;
  /** When the browse began. A change by this console starts a new one, so drop rows when this differs. */
  browsedAt: string;
  browsed: number;
  /** When the browse began. Null for a dump. */
  depth: number | null;
  /** How many match the whole filter. */
  matching: number;
  /** Those for which the filter could not be decided. They are not among `matching`. */
  undecided: number;
  /** The largest first, counted under `selection` but not under `cause`. At most 50. */
  causes: CauseView[];
  /** How many messages have some other cause. */
  otherCauses: number;
  /** Under the filter, except for its period. Null if no message has a time. */
  chart: Chart | null;
  notices: string[];
}

export interface CauseView {
  id: string;
  /** Null for messages with no dead-letter header. */
  reason: number | null;
  reasonName: string | null;
  destQ: string | null;
  owner: string | null;
  count: number;
  /** A sentence or two. */
  meaning: string;
  /** The change that suits it, if one does. */
  remedy: 'move' | 'park' | 'discard' | null;
  oldest: string | null;
  newest: string | null;
}

/** Bucket n starts at `startMs + n * stepMs`. A drag gives `dead-since` and `dead-until`, and both ends count. */
export interface Chart {
  startMs: number;
  stepMs: number;
  /** For the largest 6 causes, and then with a null `cause` for all others. At most 200 buckets. */
  series: { cause: string | null; counts: number[] }[];
}

export interface Rows {
  browsedAt: string;
  matching: number;
  offset: number;
  rows: ListRow[];
}

export interface ListRow {
  /** Tells it from a message with the same MsgId. It outlives a refresh, and is safe in an address. */
  id: string;
  msgId: string;
  correlId: string;
  groupId: string | null;
  cause: string;
  reason: number | null;
  reasonName: string | null;
  destQ: string | null;
  destQMgr: string | null;
  owner: string | null;
  /** When it was dead-lettered. */
  time: string | null;
  length: number;
  application: string;
  user: string;
  persistent: boolean;
  backoutCount: number;
}

// A message

export interface FieldView {
  name: string;
  value: string;
  /** What the value means, such as MQRC_Q_FULL. */
  gloss: string | null;
}

export interface MessageView extends ListRow {
  meaning: string;
  remedy: CauseView['remedy'];
  /** The MQMD first, and then each header, outermost first. */
  headers: { kind: string; isValid: boolean; fields: FieldView[] }[];
  /** Null with --no-bodies. */
  properties: { name: string; value: string | null }[] | null;
  keys: { name: string; value: string }[] | null;
  body: { format: string; ccsid: number; length: number };
  /** What could not be read. */
  problems: string[];
  /** `members` are those on the queue: the first 200. */
  group: { groupId: string; text: string[]; members: ListRow[] } | null;
  /** What the journal has of it. Null if nothing. */
  story: StoryView | null;
  /** Null if the queue has no table. */
  rule: RuleView | null;
}

export interface BodyView {
  format: string;
  ccsid: number;
  length: number;
  /** How many of its bytes are here: the first 1 MB. */
  shown: number;
  kind: 'json' | 'xml' | 'text' | 'binary';
  /** Decoded from its CCSID, EBCDIC too. Null if binary. A repair starts from this. */
  text: string | null;
  /** JSON or XML with indents, with every value as it was written. Otherwise null. */
  laidOut: string | null;
  /** Rows of offset, hex and characters, for the first 64 KB. */
  hex: string[];
  problems: string[];
}

export interface StoryView extends QueueName {
  msgId: string;
  /** The oldest first. */
  events: { time: string; text: string; run: string | null; user: string | null; note: string | null }[];
  /** Where it is now. */
  now: string;
  /** Whether a restore by its MsgId would put it back. */
  canRestore: boolean;
}

export interface RuleView {
  table: string;
  /** The rule that takes it. */
  line: number | null;
  conclusion: string[];
  rules: {
    line: number;
    action: string;
    verdict: 'matches' | 'fails' | 'undecided' | 'not-reached';
    /** The pattern that failed, and what the message has in its place. */
    pattern: string | null;
    why: string | null;
  }[];
}

// Changes

/** It needs a `selection`, a `cause` or `rows`. An empty selection never means "any message": that is `all`. */
export interface PlanRequest extends QueueName, Filter {
  /** `park` moves to `to` and keeps the header. `restore` selects among the copies that were discarded from `queue`. */
  action: 'move' | 'park' | 'discard' | 'repair' | 'restore';
  /** For a restore, also `run`, as in a HistoryFilter. */
  selection?: SelectionFlags & { run?: string };
  /** The ids of one message or of a marked set. */
  rows?: string[];
  options?: {
    /** move and park. A move with `to` needs `strip-header` or `keep-header`. */
    to?: string;
    'to-qmgr'?: string;
    'strip-header'?: boolean;
    'keep-header'?: boolean;
    rate?: string;
    'split-groups'?: boolean;
    /** repair: the whole new text of one message's body, or else edits for any number. */
    text?: string;
    replace?: string;
    with?: string;
    'set-property'?: string[];
    /** restore */
    force?: boolean;
  };
}

export interface PlanView extends QueueName {
  id: string;
  action: PlanRequest['action'];
  /** How many messages it would act on. It can be 0. */
  count: number;
  /** Those, by cause and by what is done: "to PAY.IN, header stripped". The largest 50. */
  groups: { count: number; cause: string; intent: string; target: string | null; failure: string | null }[];
  /** Selected messages that it leaves, and why. */
  staying: { count: number; why: string }[];
  warnings: string[];
  /** What else to know before agreeing. */
  details: string[];
  /** For a repair: the first few. Each line starts with ' ', '-', '+' or '@'. */
  diffs: { msgId: string; lines: string[] }[];
  /** The `dlqh` command that does the same, and the files that it reads. */
  command: string;
  commandFiles: { name: string; text: string }[];
  requireNote: boolean;
  lapsesAt: string;
  /** `done` means that it came to its end. `progress` and `outcome` say whether every message was dealt with. */
  state: 'planned' | 'running' | 'stopping' | 'done' | 'stopped' | 'failed';
  progress: { done: number; failed: number; inDoubt: number; gone: number };
  /** Once it has ended: its totals, and why any message was left. */
  outcome: string[];
  isComplete: boolean;
  problem: Problem | null;
  /** What the history calls it. */
  run: string | null;
  canUndo: boolean;
}

// History

/** The flags of `dlqh history`. */
export interface HistoryFilter {
  qmgr?: string;
  queue?: string;
  msgid?: string;
  correlid?: string;
  reason?: string;
  destq?: string;
  owner?: string;
  key?: string;
  since?: string;
  until?: string;
  outcome?: 'moved' | 'discarded' | 'failed' | 'in-doubt';
  note?: string;
  run?: string;
}

export interface OutcomeTotals {
  moved: number;
  discarded: number;
  failed: number;
  inDoubt: number;
}

export interface HistoryPage {
  total: number;
  totals: OutcomeTotals;
  offset: number;
  rows: HistoryRow[];
  /** Such as a journal that could not be read. */
  notices: string[];
}

export interface HistoryRow extends QueueName {
  time: string;
  msgId: string;
  reason: number | null;
  reasonName: string | null;
  destQ: string | null;
  /** Null for a message that was only seen. */
  action: string | null;
  outcome: 'moved' | 'discarded' | 'failed' | 'in-doubt' | null;
  target: string | null;
  /** What happened, in words. */
  text: string;
  run: string | null;
  user: string | null;
  note: string | null;
  keys: { name: string; value: string }[] | null;
  canRestore: boolean;
}

export interface RunRow extends OutcomeTotals {
  run: string;
  first: string;
  last: string;
  queues: QueueName[];
  user: string;
  host: string;
  command: string;
  note: string | null;
  /** How many of its discards still have a copy. */
  restorable: number;
}

// A table's workbench

/** Lines and columns count from 1. */
export interface TableDiagnostic {
  severity: 'error' | 'warning';
  code: string;
  line: number;
  column: number;
  length: number;
  message: string;
  hint: string | null;
  /** Text that fixes the fault if it replaces the span. */
  fix: string | null;
}

export interface TableCheckView {
  isValid: boolean;
  diagnostics: TableDiagnostic[];
}

/** For a table with errors, there are only the diagnostics. */
export interface TableRoutes extends TableCheckView {
  /** How many messages it tried. While `isPartial`, the queue is still being browsed: ask again. */
  seen: number;
  isPartial: boolean;
  /** Those for which a rule asks about a body or a property. A trial decides them. */
  undecided: number;
  /** The largest first. */
  routes: {
    count: number;
    ruleLines: number[];
    fate: 'moved' | 'discarded' | 'left' | 'undecided';
    /** What happens to them, a line each. */
    text: string[];
  }[];
  /** With the table in use, the most serious first. Null if there is none. */
  comparison: {
    changes: { count: number; cause: string; warning: string | null; before: string[]; after: string[] }[];
    undecided: number;
    /** Whether a message can newly be discarded, or that cannot be ruled out. */
    isUnsafe: boolean;
  } | null;
}
