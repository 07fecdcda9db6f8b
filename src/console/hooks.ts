import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Api } from '../http/api-types.js';
import { type ApiFailure, type ApiRoute, ask, failureOf } from './api.js';

export interface Asked<T> {
  /** The latest that came. It stays while the next is on its way, so that the page does not flicker. */
  answer?: T;
  failure?: ApiFailure;
  /** Whether the present request has been answered, or has failed. */
  isCurrent: boolean;
  retry: () => void;
}

interface Following<T> {
  id?: string;
  /** While this holds, it asks again. */
  isGoing?: (answer: T) => boolean;
  /** It asks again when this changes. */
  version?: unknown;
}

/** Asks the server, and again whenever the request changes. A null request asks nothing. */
export function useAnswer<R extends ApiRoute>(
  route: R,
  request: Api[R]['request'] | null,
  { id, isGoing, version }: Following<Api[R]['response']> = {},
): Asked<Api[R]['response']> {
  const [tries, setTries] = useState(0);
  const key = JSON.stringify([request, id, version, tries]);
  const [state, setState] = useState<{ key?: string; answer?: Api[R]['response']; failure?: ApiFailure }>({});
  useLayoutEffect(() => {
    if (request === null) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const follow = async () => {
      // Short work is seen to end at once, and long work is asked about twice a second.
      for (let waitMs = 60; ; waitMs = Math.min(2 * waitMs, 500)) {
        const answer = await ask(route, request, { id, signal });
        signal.throwIfAborted();
        setState({ key, answer });
        if (!isGoing?.(answer)) return;
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
    };
    follow().catch((error: unknown) => {
      if (!signal.aborted) setState(({ answer }) => ({ key, answer, failure: failureOf(error) }));
    });
    return () => controller.abort();
  }, [key]);
  const isCurrent = state.key === key;
  const retry = () => setTries((count) => count + 1);
  return { answer: state.answer, failure: isCurrent ? state.failure : undefined, isCurrent, retry };
}

/** For work that a button starts. */
export function useTask() {
  const [state, setState] = useState<{ isBusy?: boolean; failure?: ApiFailure }>({});
  const start = (work: () => Promise<unknown>) => {
    setState({ isBusy: true });
    work().then(
      () => setState({}),
      (error: unknown) => setState({ failure: failureOf(error) }),
    );
  };
  return { ...state, start };
}

/** The inner size of the element that is given `ref`. */
export function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

/** One listener serves every drawing, since one that is added during an event does not hear that event. */
export function useWindowEvent<K extends keyof WindowEventMap>(
  type: K,
  hear: (event: WindowEventMap[K]) => void,
): void {
  const latest = useRef(hear);
  latest.current = hear;
  useLayoutEffect(() => {
    const listener = (event: WindowEventMap[K]) => latest.current(event);
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type]);
}

/** Hears the keys that are pressed outside a field or a dialog. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  useWindowEvent('keydown', (event) => {
    const isTaken = (event.target as Element).closest(
      'input:not([type=checkbox]), textarea, select, [contenteditable], dialog',
    );
    const shortcut = shortcuts[event.key];
    if (!shortcut || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    shortcut();
  });
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · dlqh`), [title]);
}
