import type { Case } from '../case.js';
import { soak } from './soak.js';
import { idle } from './idle.js';
import { hugeMessages, millions } from './size.js';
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
  soak,
];
