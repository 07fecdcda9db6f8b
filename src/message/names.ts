export const MAX_NAME_LENGTH = 48;

/** Whether MQ allows this as the name of a queue or queue manager. */
export const isObjectName = (name: string): boolean => /^[A-Za-z0-9._/%]{1,48}$/.test(name);

/** Where a message is put: a queue and queue manager, as named. A blank queue manager is the local one. */
export interface Target {
  readonly queue: string;
  readonly queueManager: string;
}

/** Whether a target is this queue on the local queue manager, going by the names alone. */
export const namesLocalQueue = ({ queue, queueManager }: Target, local: Target): boolean =>
  queue === local.queue && (queueManager === '' || queueManager === local.queueManager);
