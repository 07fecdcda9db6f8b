// What a view shows while it has nothing to show. Each says what to do next.
import type { ComponentChildren } from 'preact';
import type { Problem } from '../../http/api-types.js';
import type { ApiFailure } from '../api.js';
import { visible } from '../format.js';
import type { Asked } from '../hooks.js';

export const Loading = ({ doing }: { doing: string }) => (
  <p class="loading" role="status">
    <span class="spinner" />
    {doing}…
  </p>
);

export const Empty = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="empty" role="status">
    <strong>{title}</strong>
    <p>{children}</p>
  </div>
);

export function Trouble({ problem, retry }: { problem: Problem; retry?: () => void }) {
  return (
    <div class="note danger trouble" role="alert">
      <div>
        <strong>{visible(problem.error)}</strong>
        {problem.advice.map((line) => (
          <p>{visible(line)}</p>
        ))}
      </div>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

const NO_TOKEN: Problem = {
  code: 'no-token',
  error: 'This page does not have the token of the console that is running.',
  advice: ['Open the whole address that "dlqh console" printed. It ends in #token=…, and is new at each start.'],
};

export function Failed({ failure, retry }: { failure: ApiFailure | undefined; retry?: () => void }) {
  if (!failure) return null;
  if (failure.status === 401) return <Trouble problem={NO_TOKEN} />;
  // The same request would be refused again.
  return <Trouble problem={failure.problem} retry={failure.status === 400 ? undefined : retry} />;
}

export function Answered<T>(props: { asked: Asked<T>; doing: string; children: (answer: T) => ComponentChildren }) {
  const { answer, failure, retry } = props.asked;
  if (failure) return <Failed failure={failure} retry={retry} />;
  return answer === undefined ? <Loading doing={props.doing} /> : <>{props.children(answer)}</>;
}

export function Notes({ lines, tone = '' }: { lines: string[]; tone?: '' | 'good' | 'warning' | 'danger' }) {
  if (lines.length === 0) return null;
  return (
    <div class={`note ${tone}`}>
      {lines.map((line) => (
        <Line text={line} />
      ))}
    </div>
  );
}

/** The commands line a name up with its value by blanks. */
function Line({ text }: { text: string }) {
  const [, name, value] = /^ {2}(\S+(?: \S+)*) {2,}(.*)$/.exec(text) ?? [];
  if (!name) return <p>{visible(text.replace(/ +/g, ' '))}</p>;
  return (
    <p class="pair">
      <span class="muted">{visible(name)}</span> {visible(value ?? '')}
    </p>
  );
}
