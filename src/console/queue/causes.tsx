import type { QueueView } from '../../http/api-types.js';
import { count, number, reasonOf, visible } from '../format.js';
import { setFilter } from '../parts/filters.js';
import { Bar } from '../parts/values.js';
import type { CauseColours } from './palette.js';

export function Causes({ view, chosen, palette }: { view: QueueView; chosen?: string; palette: CauseColours }) {
  const largest = view.causes[0]?.count ?? 1;
  return (
    <section class="card causes" aria-label="Causes">
      <div class="row card-head">
        <h2>{view.otherCauses > 0 ? 'The largest causes' : count(view.causes.length, 'cause')}</h2>
        <span class="muted push">{chosen ? 'Choose it again to see all' : 'Choose one to filter'}</span>
      </div>
      <ul>
        {view.causes.map((cause) => (
          <li key={cause.id}>
            <button
              aria-pressed={cause.id === chosen}
              title={cause.meaning}
              onClick={() => setFilter({ cause: cause.id === chosen ? undefined : cause.id })}
            >
              <span class="cut">
                <span class="name">{reasonOf(cause)}</span> {cause.destQ && `→ ${visible(cause.destQ)}`}{' '}
                {cause.owner && <span class="muted">· {cause.owner}</span>}
              </span>
              <Bar share={cause.count / largest} colour={palette.colourOf(cause.id)} />
              <span class="figure name">{number(cause.count)}</span>
              <small class="cut">{cause.meaning}</small>
            </button>
          </li>
        ))}
        {view.otherCauses > 0 && (
          <li class="muted rest">{count(view.otherCauses)} with other causes. Use a filter to see them.</li>
        )}
      </ul>
    </section>
  );
}
