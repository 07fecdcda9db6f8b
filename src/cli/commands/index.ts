import type { Command, CommandGroup } from '../command.js';
import { check } from './check.js';
import { demo } from './demo.js';
import { history } from './history.js';
import { move } from './move.js';
import { restore } from './restore.js';
import { run } from './run.js';
import { sandbox } from './sandbox.js';

/** In the order of the help text. */
export const COMMANDS: readonly (Command | CommandGroup)[] = [run, move, history, restore, check, demo, sandbox];
