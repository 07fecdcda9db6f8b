import { MqError } from '../mq/errors.js';
import { remedyFor } from '../report/remedies.js';
import { SandboxError } from '../sandbox/errors.js';
import { CommandError, Exit } from './exit.js';

/** What to tell the user about anything that a command throws. */
export function explainFailure(error: unknown): CommandError {
  if (error instanceof CommandError) return error;
  if (error instanceof MqError) return new CommandError(Exit.failed, error.message, remedyFor(error));
  if (error instanceof SandboxError) return new CommandError(Exit[error.kind], error.message, error.advice);
  const [message = '', ...advice] = (error instanceof Error ? error.message : String(error)).split('\n');
  return new CommandError(Exit.failed, message, advice);
}
