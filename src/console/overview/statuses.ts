import { useEffect, useState } from 'preact/hooks';
import type { StatusRecord } from '../../http/api-types.js';
import { type ApiFailure, ask, failureOf } from '../api.js';
import { useConsole } from '../context.js';

/** A browser opens six connections to a server. Queue managers that hang must not take them all. */
const AT_ONCE = 4;

export interface StatusAnswer {
  at: string;
  records: StatusRecord[];
  failure?: ApiFailure;
}

/** Kept between visits, so that Back shows the estate at once while it is asked again. */
const known = new Map<string, StatusAnswer>();

/** Asks each queue manager by itself, so that each is shown as soon as it answers. */
export function useStatuses() {
  const { session, changes } = useConsole();
  const names = session.queueManagers.map(({ name }) => name);
  const [round, setRound] = useState(0);
  const [waiting, setWaiting] = useState(names);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const unasked = names.values();
    const askInTurn = async () => {
      for (const qmgr of unasked) {
        const answer = await ask('GET /api/status', { qmgr }, { signal }).then(
          (records) => ({ records }),
          (error: unknown) => ({ records: [], failure: failureOf(error) }),
        );
        if (signal.aborted) return;
        known.set(qmgr, { at: new Date().toISOString(), ...answer });
        setWaiting((others) => others.filter((name) => name !== qmgr));
      }
    };
    setWaiting(names);
    for (let turn = 0; turn < AT_ONCE; turn++) void askInTurn();
    return () => controller.abort();
  }, [round, changes]);
  return { statuses: known, waiting, refresh: () => setRound(round + 1) };
}
