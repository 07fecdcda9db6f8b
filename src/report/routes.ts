import type { Fate, RouteCount } from '../inspect/routes.js';
import type { PutAction } from '../rules/table.js';
import { targetText } from './names.js';
import { type Palette, count, jsonLine, plural } from './text.js';

export function routeLines(routes: readonly RouteCount[], palette: Palette): string[] {
  return routes.flatMap(({ rules, count: amount, headerless, homebound, ifPutsSucceed, ifPutsFail }) => {
    const lines = rules.map(({ line }) => line).join(', ');
    const unmatched = `no rule matches${headerless ? ` (${count(headerless)} with no valid dead-letter header)` : ''}`;
    const title = rules.length > 0 ? `${rules.length > 1 ? 'lines' : 'line'} ${lines}` : unmatched;
    const fates =
      ifPutsSucceed.kind === 'put'
        ? [`if puts succeed: ${fateText(ifPutsSucceed, palette)}`, `if all puts fail: ${fateText(ifPutsFail, palette)}`]
        : [fateText(ifPutsSucceed, palette)];
    if (homebound > 0) fates.push(`but ${count(homebound)} left on the queue, which is their own target`);
    return [`${palette.bold(plural(amount, 'message'))}: ${title}`, ...fates.map((fate) => `  ${fate}`)];
  });
}

export function fateText(fate: Fate, palette: Palette): string {
  if (fate.kind === 'put') return actionText(fate.action);
  return fate.kind === 'discarded' ? palette.red('discarded') : 'left on the queue';
}

function actionText(action: PutAction): string {
  if (action.kind === 'RETRY') return 'sent to the original destination';
  return `forwarded to ${targetText(action)}, header ${action.keepHeader ? 'kept' : 'stripped'}`;
}

export function routeJson({ rules, count: amount, ifPutsSucceed, ifPutsFail }: RouteCount): string {
  return jsonLine({
    type: 'route',
    ruleLines: rules.map(({ line }) => line),
    count: amount,
    ifPutsSucceed: fateName(ifPutsSucceed),
    ifPutsFail: fateName(ifPutsFail),
  });
}

const fateName = ({ kind }: Fate) => ({ put: 'moved', discarded: 'discarded', rests: 'left' })[kind];
