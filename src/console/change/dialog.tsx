import { useLayoutEffect, useState } from 'preact/hooks';
import type { PlanRequest, PlanView } from '../../http/api-types.js';
import { href, hrefWith } from '../address.js';
import { ask, failureOf, given } from '../api.js';
import { type ProposedChange, useConsole } from '../context.js';
import { capital, count } from '../format.js';
import { useAnswer, useTask } from '../hooks.js';
import { Dialog } from '../parts/dialog.js';
import { Failed, Loading } from '../parts/states.js';
import { OptionsForm } from './options.js';
import { Preview, Progress } from './plan.js';

const isGoing = ({ state }: PlanView) => state === 'running' || state === 'stopping';

/** With a running plan in the address, loading the page again does not lose the way to stop it. */
const putInAddress = (plan: string | undefined) => history.replaceState(null, '', hrefWith({ plan }));

interface Props {
  /** What to plan, or the id of a plan that has been run. */
  change: ProposedChange | string;
  onEnd: () => void;
  onClose: () => void;
}

/** Takes a change from its options, through its plan and its run, to its undo. */
export function ChangeDialog({ change, onEnd, onClose }: Props) {
  const [step, setStep] = useState<ProposedChange | string | PlanView>(change);
  const close = () => {
    putInAddress(undefined);
    onClose();
  };
  const onRun = (id: string) => {
    putInAddress(id);
    setStep(id);
  };
  if (typeof step === 'string') return <Running id={step} onEnd={onEnd} onUndo={setStep} onClose={close} />;
  if (!('id' in step)) return <Planning proposal={step} onRun={onRun} onClose={close} />;
  return (
    <Dialog title="Undo the discard" onClose={close}>
      <div class="dialog-body" tabIndex={0}>
        <Preview plan={step} />
      </div>
      <Consent plan={step} onRun={onRun} onClose={close} />
    </Dialog>
  );
}

interface Steps {
  onRun: (id: string) => void;
  onClose: () => void;
}

function Planning({ proposal, onRun, onClose }: Steps & { proposal: ProposedChange }) {
  const { action, cause, selection, rows, subject } = proposal;
  // Null from the moment that an option is edited, so that a plan is never run under options that it does not have.
  const [chosen, setChosen] = useState<Pick<PlanRequest, 'qmgr' | 'queue' | 'options'> | null>(null);
  const asked = useAnswer('POST /api/plans', chosen && { action, cause, selection, rows, ...chosen });
  const plan = asked.isCurrent && !asked.failure ? asked.answer : undefined;
  return (
    <Dialog title={`${capital(action)} ${subject}`} onClose={onClose}>
      <div class="dialog-body" tabIndex={0}>
        <OptionsForm proposal={proposal} isPlanned={chosen !== null} onChoose={setChosen} />
        <Failed failure={asked.failure} retry={asked.retry} />
        {chosen && !asked.isCurrent && <Loading doing="Making the plan. Nothing is changed yet" />}
        {plan && <Preview plan={plan} />}
      </div>
      <Consent plan={plan} onRun={onRun} onClose={onClose} onLapse={asked.retry} />
    </Dialog>
  );
}

function Consent({ plan, onRun, onClose, onLapse }: Steps & { plan: PlanView | undefined; onLapse?: () => void }) {
  const { allowChanges } = useConsole().session;
  const [note, setNote] = useState('');
  const { start, isBusy, failure } = useTask();
  const run = ({ id }: PlanView) =>
    start(async () => {
      await ask('POST /api/plans/:id/run', given({ note: note.trim() }), { id }).catch((error: unknown) => {
        // It has been run already: the answer to an earlier press was lost.
        if (failureOf(error).status !== 409) throw error;
      });
      onRun(id);
    });
  const planAgain = onLapse && (() => start(async () => onLapse()));
  return (
    <div class="dialog-foot">
      <Failed failure={failure} retry={failure?.status === 404 ? planAgain : undefined} />
      <div class="row">
        {allowChanges ? (
          <label class="filter">
            <span>Note</span>
            <input
              value={note}
              required={plan?.requireNote}
              placeholder={`${plan?.requireNote ? 'Required' : 'Optional'}: why, or a ticket number`}
              onInput={(event) => setNote(event.currentTarget.value)}
            />
          </label>
        ) : (
          <p class="muted">This console is read-only. Use the command, or start it with --allow-changes.</p>
        )}
        <button class="push" onClick={onClose}>
          Cancel
        </button>
        {plan && plan.count > 0 && (
          <button
            class={plan.action === 'discard' ? 'primary destroys' : 'primary'}
            disabled={!allowChanges || isBusy || (plan.requireNote && !note.trim())}
            onClick={() => run(plan)}
          >
            {capital(plan.action)} {count(plan.count)}
          </button>
        )}
      </div>
    </div>
  );
}

function Running(props: { id: string; onEnd: () => void; onUndo: (plan: PlanView) => void; onClose: () => void }) {
  const { id, onEnd, onUndo, onClose } = props;
  const { answer: plan, failure, retry } = useAnswer('GET /api/plans/:id', undefined, { id, isGoing });
  const hasEnded = plan !== undefined && !isGoing(plan);
  useLayoutEffect(() => {
    if (hasEnded) onEnd();
  }, [hasEnded]);
  const task = useTask();
  const stop = () => task.start(() => ask('POST /api/plans/:id/stop', {}, { id }));
  const undo = () => task.start(() => ask('POST /api/plans/:id/undo', {}, { id }).then(onUndo));
  const canClose = hasEnded || failure !== undefined;

  return (
    <Dialog
      title={plan ? `${capital(plan.action)} ${count(plan.count)}` : 'Starting'}
      onClose={canClose ? onClose : undefined}
    >
      <div class="dialog-body" tabIndex={0}>
        {plan ? <Progress plan={plan} /> : !failure && <Loading doing="Starting" />}
        <Failed failure={failure ?? task.failure} retry={retry} />
      </div>
      <div class="dialog-foot">
        <div class="row">
          {hasEnded && plan.run && (
            <a href={href(['history'], { tab: 'Records', run: plan.run })}>See it in the history</a>
          )}
          <span class="push" />
          {hasEnded && plan.canUndo && (
            <button disabled={task.isBusy} onClick={undo}>
              Undo…
            </button>
          )}
          <button class={canClose ? 'primary' : ''} autofocus onClick={canClose ? onClose : stop}>
            {canClose ? 'Close' : 'Stop'}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
