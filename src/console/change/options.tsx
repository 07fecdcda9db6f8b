import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { BodyView, PlanRequest, QueueName } from '../../http/api-types.js';
import { given } from '../api.js';
import type { ProposedChange } from '../context.js';
import { useAnswer } from '../hooks.js';
import { Answered, Notes } from '../parts/states.js';

type PlanOptions = NonNullable<PlanRequest['options']>;

interface Props {
  proposal: ProposedChange;
  isPlanned: boolean;
  /** Null when what was chosen has been edited. */
  onChoose: (chosen: (QueueName & { options: PlanOptions }) | null) => void;
}

export function OptionsForm({ proposal: { action, queues, rows }, isPlanned, onChoose }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const choose = () => {
    if (!form.current) return;
    const data = new FormData(form.current);
    const queue = queues[Number(data.get('queue'))];
    if (queue) onChoose({ qmgr: queue.qmgr, queue: queue.queue, options: optionsOf(action, data) });
  };
  // A park needs its queue, and a repair its edit. The others can be shown at once.
  useLayoutEffect(() => {
    if (action !== 'park' && action !== 'repair') choose();
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    choose();
  };
  const [name] = queues;
  const only = rows?.length === 1 ? rows[0] : undefined;

  return (
    <form ref={form} class="options" onInput={() => onChoose(null)} onSubmit={submit}>
      {queues.length > 1 && (
        <label class="field">
          Discarded from
          <select name="queue">
            {queues.map(({ qmgr, queue }, index) => (
              <option value={index}>
                {queue} on {qmgr}
              </option>
            ))}
          </select>
        </label>
      )}
      {action === 'park' && <Target hint="It keeps the dead-letter header" isRequired />}
      {action === 'repair' && name && <Edits name={name} only={only} />}
      <details>
        <summary>{action === 'move' ? 'Another target, and more options' : 'More options'}</summary>
        <div class="options">
          {action === 'move' && <Target hint="Each message's own destination" />}
          {(action === 'move' || action === 'park') && (
            <Field name="rate" label="Most messages a second" hint="No limit" />
          )}
          {action === 'restore' && (
            <Check name="force" label="Also restore messages that are in doubt, if they are not found on the queue" />
          )}
          <Check name="split-groups" label="Treat each part of a group by itself" />
        </div>
      </details>
      {/* Enter in a field needs a submit button, even while the plan is shown. */}
      <button class="primary" hidden={isPlanned}>
        Show the plan
      </button>
    </form>
  );
}

function optionsOf(action: ProposedChange['action'], data: FormData): PlanOptions {
  const text = (name: string) => (data.get(name) as string | null) ?? '';
  const to = text('to').trim();
  const properties = text('set-property')
    .split('\n')
    .filter((line) => line.trim());
  return {
    ...given({
      to,
      'to-qmgr': text('to-qmgr').trim(),
      'strip-header': action === 'move' && to !== '',
      rate: text('rate').trim(),
      'split-groups': data.has('split-groups'),
      force: data.has('force'),
    }),
    ...(text('replace') !== '' && { replace: text('replace'), with: text('with') }),
    ...(properties.length > 0 && { 'set-property': properties }),
    ...(data.has('text') && { text: text('text').replace(/\r?\n/g, data.has('crlf') ? '\r\n' : '\n') }),
  };
}

function Field(props: { name: string; label: string; hint?: string; isRequired?: boolean; isFirst?: boolean }) {
  const { name, label, hint, isRequired, isFirst } = props;
  return (
    <label class="field">
      {label}
      <input name={name} placeholder={hint} required={isRequired} autofocus={isFirst} spellcheck={false} />
    </label>
  );
}

const Check = ({ name, label }: { name: string; label: string }) => (
  <label class="check">
    <input type="checkbox" name={name} />
    {label}
  </label>
);

const Target = ({ hint, isRequired }: { hint: string; isRequired?: boolean }) => (
  <div class="row">
    <Field name="to" label="To queue" hint={hint} isRequired={isRequired} isFirst={isRequired} />
    <Field name="to-qmgr" label="On queue manager" hint="This one" />
  </div>
);

/** `only` is the message, if there is just one. Then its body can be edited as a whole. */
function Edits({ name, only }: { name: QueueName; only: string | undefined }) {
  const [isWhole, setWhole] = useState(only !== undefined);
  const asked = useAnswer('GET /api/message/body', only === undefined ? null : { ...name, id: only });
  return (
    <>
      {only !== undefined && (
        <div class="row" role="radiogroup" aria-label="Kind of repair">
          {[true, false].map((whole) => (
            <label class="check">
              <input type="radio" name="kind" checked={whole === isWhole} onInput={() => setWhole(whole)} />
              {whole ? 'Edit the body' : 'Replace text, or set properties'}
            </label>
          ))}
        </div>
      )}
      {isWhole ? (
        <Answered asked={asked} doing="Fetching the body">
          {(body) => <BodyEditor body={body} />}
        </Answered>
      ) : (
        <>
          <div class="row">
            <Field name="replace" label="Replace" hint="Exact text in the body" isFirst />
            <Field name="with" label="With" />
          </div>
          <label class="field">
            Set properties
            <textarea name="set-property" rows={2} placeholder="NAME=VALUE, one to a line" spellcheck={false} />
          </label>
        </>
      )}
    </>
  );
}

function BodyEditor({ body: { text, shown, length } }: { body: BodyView }) {
  // A browser's text area turns every line end into LF. One kind can be put back, but not a mixture.
  const isCrlf = text?.includes('\r');
  if (text === null || shown < length || (isCrlf && /\r(?!\n)|(?<!\r)\n/.test(text))) {
    const why = text === null ? 'is not text' : shown < length ? 'is too long' : 'has mixed line ends';
    return (
      <Notes
        tone="warning"
        lines={[`This body ${why}, so it cannot be edited here. Replace text in it, or use "dlqh repair --body".`]}
      />
    );
  }
  return (
    <label class="field">
      Body
      <textarea name="text" rows={8} defaultValue={text} spellcheck={false} />
      {isCrlf && <input type="hidden" name="crlf" />}
    </label>
  );
}
