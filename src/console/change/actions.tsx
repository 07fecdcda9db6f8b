import type { CauseView, PlanRequest } from '../../http/api-types.js';
import { useConsole } from '../context.js';
import { capital } from '../format.js';

export type QueueAction = Exclude<PlanRequest['action'], 'restore'>;

/** The changes that can be planned for messages on a queue. */
export function useActions(): QueueAction[] {
  const { source, bodies } = useConsole().session;
  if (source === 'dump') return [];
  return bodies ? ['move', 'park', 'repair', 'discard'] : ['move', 'park', 'discard'];
}

interface Props {
  scope?: string;
  remedy: CauseView['remedy'] | undefined;
  onAct: (action: QueueAction) => void;
}

export function ActionButtons({ scope, remedy, onAct }: Props) {
  const actions = useActions();
  if (actions.length === 0) return null;
  return (
    <div class="row actions push" role="group" aria-label="Changes">
      {scope && <span class="muted">{scope}:</span>}
      {actions.map((action) => (
        <button
          class={action === remedy ? 'suggested' : ''}
          title={action === remedy ? 'This suits the cause. You see the plan first.' : 'You see the plan first.'}
          onClick={() => onAct(action)}
        >
          {capital(action)}…
        </button>
      ))}
    </div>
  );
}
