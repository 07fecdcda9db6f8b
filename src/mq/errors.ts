import { MQ, describeReason } from '../message/symbols.js';

export type Call = 'MQCONNX' | 'MQOPEN' | 'MQCLOSE' | 'MQGET' | 'MQPUT' | 'MQINQ' | 'MQCMIT' | 'MQBACK' | 'MQSTAT';

/** An MQI call that did not succeed. */
export class MqError extends Error {
  override readonly name = 'MqError';

  constructor(
    readonly call: Call,
    /** The queue or queue manager that the call was about. Blank for the default queue manager. */
    readonly object: string,
    readonly reason: number,
  ) {
    super(`${call} ${object ? `on ${object}` : 'on the default queue manager'} failed: ${describeReason(reason)}`);
  }
}

/** The ibmmq package or IBM's client library is missing. The message says how to get it. */
export class ClientMissingError extends Error {
  override readonly name = 'ClientMissingError';
}

export function failedWith(error: unknown, ...reasons: readonly number[]): boolean {
  return error instanceof MqError && reasons.includes(error.reason);
}

const CONNECTION_LOST = [
  MQ.MQRC_CONNECTION_BROKEN,
  MQ.MQRC_HCONN_ERROR,
  MQ.MQRC_Q_MGR_NOT_AVAILABLE,
  MQ.MQRC_Q_MGR_QUIESCING,
  MQ.MQRC_Q_MGR_STOPPING,
  MQ.MQRC_Q_MGR_NOT_ACTIVE,
  MQ.MQRC_CONNECTION_QUIESCING,
  MQ.MQRC_CONNECTION_STOPPING,
  MQ.MQRC_CONNECTION_STOPPED,
  MQ.MQRC_CONNECTION_NOT_AUTHORIZED,
  MQ.MQRC_CONNECTION_ERROR,
  MQ.MQRC_RECONNECT_FAILED,
  MQ.MQRC_CALL_INTERRUPTED,
];

/** Whether the connection has ended, or the queue manager wants it to. */
export const isConnectionLost = (error: unknown): boolean => failedWith(error, ...CONNECTION_LOST);
