import type { Case } from '../case.js';
import { idle } from './idle.js';
import { history, summaries } from './looking.js';
import { hugeMessages, millions } from './size.js';
import { soak } from './soak.js';
import { speeds } from './speed.js';
import { check, manyRules } from './tables.js';
import { fullTarget, paced } from './targets.js';

export const CASES: readonly Case[] = [
  ...speeds,
  manyRules,
  check,
  idle,
  ...hugeMessages,
  fullTarget,
  paced,
  ...millions,
  ...summaries,
  history,
  soak,
];
