import { AuditError } from '../engine/audit.js';
import { ClaimedError, JournalError } from '../journal/errors.js';
import { MqError } from '../mq/errors.js';
import { remedyFor } from '../report/remedies.js';
import { SandboxError } from '../sandbox/errors.js';
import { CommandError, Exit } from './exit.js';

/** What to tell the user about anything that a command throws. */
export function explainFailure(error: unknown): CommandError {
  if (error instanceof CommandError) return error;
  if (error instanceof MqError) return new CommandError(Exit.failed, error.message, remedyFor(error));
  if (error instanceof AuditError) {
    return new CommandError(
      Exit.failed,
      error.message,
      error.refusal instanceof MqError ? remedyFor(error.refusal) : [],
    );
  }
  if (error instanceof JournalError) return new CommandError(Exit.failed, error.message, error.advice);
  if (error instanceof ClaimedError) return new CommandError(Exit.no, error.message);
  if (error instanceof SandboxError) return new CommandError(Exit[error.kind], error.message, error.advice);
  const [message = '', ...advice] = (error instanceof Error ? error.message : String(error)).split('\n');
  return new CommandError(Exit.failed, message, advice);
}
