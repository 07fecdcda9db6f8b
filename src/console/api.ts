import type { Api, Problem } from '../http/api-types.js';

export type ApiRoute = keyof Api;

const TOKEN = 'dlqh-token';

/**
 * Moves a token from the address to this origin's storage, so that a view's address can be shared, or opened in a new
 * tab. Says whether there was one.
 */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', '#/');
  return true;
}

/** A `Problem` that the page shows. The status is 0 if the server gave no answer. */
export class ApiFailure extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    super(problem.error);
  }
}

export const failureOf = (error: unknown) =>
  error instanceof ApiFailure
    ? error
    : new ApiFailure(0, {
        code: 'no-answer',
        error: 'The console does not answer.',
        advice: ['Check that "dlqh console" is still running, and that your tunnel is open.'],
      });

interface AskOptions {
  /** For the `:id` in a route. */
  id?: string;
  signal?: AbortSignal;
}

export async function send<R extends ApiRoute>(
  route: R,
  request: Api[R]['request'],
  { id = '', signal }: AskOptions = {},
) {
  const [method, path = ''] = route.replace(':id', encodeURIComponent(id)).split(' ');
  const query = method === 'GET' && request ? `?${queryOf(request)}` : '';
  const response = await fetch(path + query, {
    method,
    signal,
    headers: { authorization: `Bearer ${localStorage.getItem(TOKEN) ?? ''}`, 'content-type': 'application/json' },
    body: method === 'POST' ? JSON.stringify(request) : null,
  });
  if (!response.ok) throw new ApiFailure(response.status, (await response.json()) as Problem);
  return response;
}

export async function ask<R extends ApiRoute>(route: R, request: Api[R]['request'], options?: AskOptions) {
  return (await (await send(route, request, options)).json()) as Api[R]['response'];
}

/** Leaves out the keys that have no value, since the server refuses an empty one. */
export const given = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => Boolean(value))) as Partial<T>;

export const queryOf = (values: object) => new URLSearchParams(given(values) as Record<string, string>).toString();
