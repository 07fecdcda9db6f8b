/** The calls of the MQ interface that the engine makes, each with the MQI verb that reports its failure. */
export const CALLS = {
  connect: 'MQCONNX',
  inquireQueue: 'MQINQ',
  openInput: 'MQOPEN',
  openOutput: 'MQOPEN',
  browse: 'MQGET',
  get: 'MQGET',
  put: 'MQPUT',
  asyncPutCounts: 'MQSTAT',
  commit: 'MQCMIT',
  backout: 'MQBACK',
  close: 'MQCLOSE',
} as const;

const around = (fault, points) => points.flatMap((point) => [`${fault} before ${point}`, `${fault} after ${point}`]);

/** All that is counted. Counting anything else is an error, so nothing can be left out of the test for zeros. */
// prettier-ignore
export const COUNTERS = {
  fault: [
    ...around('break', Object.keys(CALLS)),
    ...around('crash', [...Object.keys(CALLS), 'journal write', 'synced journal write']),
    'crash at any time', 'signal', 'commit backed out', 'write to a full disk', 'full disk', 'full target',
    'slow target', 'stalled target', 'inhibited target', 'forbidden target', 'alias changed', 'full audit queue', 'low MAXUMSGS',
    'small log', 'low MAXMSGL', 'one put refused', 'quiesce', 'queue manager restart', 'input disabled', 'message stolen', 'table edited',
    'rival with the same journal', 'rival with its own journal', 'rival with no journal', 'operator move',
    'operator restore', 'operator restore --force', 'MQSTAT short', 'MQSTAT warns', 'MQSTAT fails',
    'second connection refused', 'second connection broken', 'reload', 'flood', 'input disabled in a batch',
    'shortage', 'input in use', 'reconnect refused', 'backout failed',
  ],
  message: [
    'plain', 'twin', 'no header', 'corrupt header', 'EBCDIC header', 'nested headers', 'unstamped header',
    'properties', 'broken properties', 'large', 'huge', 'expiring', 'non-persistent', 'high priority',
    'late commit', 'bounce', 'bounce with its old stamp', 'group', 'segments', 'incomplete group', 'group out of order',
    'group with two reasons', 'copy', 'sealed',
  ],
  path: [
    'delivered', 'sent on', 'delivered with its header', 'delivered as its sender', 'discarded at once',
    'discarded after failing', 'restored', 'restore withheld', 'restore lost its claim', 'audited', 'audit refused',
    'expired', 'dropped by a restart', 'batch of several', 'get found nothing', 'put failed', 'open failed',
    'put declined', 'in doubt and committed', 'in doubt and not committed', 'doubt corrected', 'journal failed',
    'reconnected', 'target refusing', 'target slow', 'target backed-out', 'rests: no-header', 'rests: no-rule',
    'rests: ignored', 'rests: used-up', 'rests: keeps-returning', 'rests: untried', 'rests: restored',
    'rests: own-queue', 'rests: too-long', 'rests: backed-out', 'ended: once', 'ended: quiet', 'ended: stopped',
    'ended: get-disabled', 'asynchronous puts confirmed', 'first asynchronous put failed',
    'middle asynchronous put failed', 'last asynchronous put failed', 'put failed after an asynchronous one',
    'browsed ahead', 'browsed again', 'paced by its depth', 'paced with no depth', 'delivered from a lane', 'kept to a rate',
    'reloaded in a pass', 'reloaded between passes', 'rests: discard-limit', 'paused', 'resumed',
    'group moved', 'group discarded', 'failed with its group', 'looked past the pass for a group', 'rests: mixed-group',
    'rests: group-too-large', 'rests: part-gone',
    'rests: outside-window', 'inside a window', 'tried early', 'retried beside a slow target', 'put to a built target', 'sealed body declined', 'sealed body moved', 'rests: sealed',
    'copy used its own attempts',
  ],
  allowance: [
    'a twin inherits', 'RETRY was lowered', 'overtaken after a fault of its own', 'overtaken by a last attempt',
    'overtaken while it waits after a return', 'a delivery in doubt is not counted', 'a return is taken for a twin',
    'a reload gave it more attempts', "a twin's counts gave it more attempts",
    'overtaken while another program may have held it', 'two handlers held counts for one twin',
    'no wait for a twin', 'no wait after a restore or a doubt', 'no wait after resting in another run',
    'expired unseen', 'left as too long for the channel', 'left as its target leads back', 'left as its twin or it was restored',
    'left as its failure may be forgotten', 'discarded after a failure in another run',
    'got after a restore in another journal', 'got though its first rule leads back', 'twins exchanged their rows',
    'a step is still in doubt in the journal', 'a copy is in doubt', 'discarded before another handler was heard of',
    'a member came after the browse', 'a member was hidden by another program', 'left as its group has different routes',
    'left as its group is past the limit', 'overtaken outside its window', 'late while another program held it',
    'its group had used up the rule, by a member that has gone',
  ],
};

export const noHits = (): Record<string, number> =>
  Object.fromEntries(Object.entries(COUNTERS).flatMap(([kind, names]) => names.map((name) => [`${kind}: ${name}`, 0])));
