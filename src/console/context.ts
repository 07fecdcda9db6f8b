import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { PlanRequest, QueueName, Session } from '../http/api-types.js';

/** A change that the user has asked to see, before any option is chosen. */
export interface ProposedChange extends Omit<PlanRequest, keyof QueueName | 'options'> {
  /** A restore from the history may have several to choose from. */
  queues: QueueName[];
  /** The messages, in words: "3 marked messages". */
  subject: string;
}

interface Console {
  session: Session;
  /** How many changes have ended. What was fetched before the last one is out of date. */
  changes: number;
  propose: (proposal: ProposedChange) => void;
}

export const ConsoleContext = createContext<Console | null>(null);

export function useConsole(): Console {
  const value = useContext(ConsoleContext);
  if (!value) throw new Error('A view was drawn before the session was known');
  return value;
}
