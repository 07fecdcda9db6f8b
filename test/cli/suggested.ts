import { split } from 'shlex';

/** The words after the program's name, for each dlqh command that an output suggests on a line of its own. */
export const suggestedIn = (output) => [...output.matchAll(/^ +dlqh (.*)$/gm)].map(([, line]) => split(line));
