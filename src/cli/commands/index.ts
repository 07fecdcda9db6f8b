import type { Command, CommandGroup } from '../command.js';

/** In the order of the help text. */
export const COMMANDS: readonly (Command | CommandGroup)[] = [];
