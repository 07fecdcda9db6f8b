import { ClientMissingError, MqError } from '../mq/errors.js';
import { CommandError, Exit } from './exit.js';

/** What to tell the user about anything that a command throws. */
export function explainFailure(error: unknown): CommandError {
  if (error instanceof CommandError) return error;
  if (error instanceof MqError || error instanceof ClientMissingError)
    return new CommandError(Exit.failed, error.message);
  return new CommandError(Exit.failed, error instanceof Error ? error.message : String(error));
}
