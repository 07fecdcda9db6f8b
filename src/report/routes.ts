import type { Fate, RouteCount } from '../inspect/routes.js';
import type { PutAction, Rule } from '../rules/table.js';
import { targetText } from './names.js';
import { type Palette, count, jsonLine, plural } from './text.js';

export function routeLines(routes: readonly RouteCount[], palette: Palette): string[] {
  return routes.flatMap(({ rules, count: amount, headerless, homebound, undecided, ifPutsSucceed, ifPutsFail }) => {
    const fates =
      ifPutsSucceed.kind === 'put'
        ? [`if puts succeed: ${fateText(ifPutsSucceed, palette)}`, `if all puts fail: ${fateText(ifPutsFail, palette)}`]
        : [fateText(ifPutsSucceed, palette)];
    if (homebound > 0) fates.push(`but ${count(homebound)} left on the queue, which is their own target`);
    if (headerless > 0) fates.push(`${count(headerless)} with no valid dead-letter header`);
    if (undecided > 0) fates.push(`${count(undecided)} undecided: a rule asks about bytes that could not be read`);
    return [`${palette.bold(plural(amount, 'message'))}: ${rulesText(rules)}`, ...fates.map((fate) => `  ${fate}`)];
  });
}

export function rulesText(rules: readonly Rule[]): string {
  if (rules.length === 0) return 'no rule matches';
  return `${rules.length > 1 ? 'lines' : 'line'} ${rules.map(({ line }) => line).join(', ')}`;
}

export function fateText(fate: Fate, palette: Palette): string {
  if (fate.kind === 'put') return actionText(fate.action);
  return fate.kind === 'discarded' ? palette.red('discarded') : 'left on the queue';
}

function actionText(action: PutAction): string {
  const authority = action.asSender ? ", with the sender's authority" : '';
  if (action.kind === 'RETRY') return `sent to the original destination${authority}`;
  return `forwarded to ${targetText(action)}, header ${action.keepHeader ? 'kept' : 'stripped'}${authority}`;
}

export function routeJson({ rules, count: amount, undecided, ifPutsSucceed, ifPutsFail }: RouteCount): string {
  return jsonLine({
    type: 'route',
    ruleLines: rules.map(({ line }) => line),
    count: amount,
    undecided,
    ifPutsSucceed: fateName(ifPutsSucceed),
    ifPutsFail: fateName(ifPutsFail),
  });
}

export const fateName = ({ kind }: Fate) => ({ put: 'moved', discarded: 'discarded', rests: 'left' })[kind];
