import { maskedUrl, maskedUrls } from '../../mq/urls.js';
import { withFieldNames } from '../../ops/errors.js';

/** Those of these flags that have a value, as words for a command line. */
export function flagWords(
  values: Readonly<Record<string, unknown>>,
  names: readonly string[] = Object.keys(values),
): string[] {
  return names.flatMap((name) => {
    const given = values[name];
    if (Array.isArray(given)) return given.flatMap((one: unknown) => flagWords({ [name]: one }));
    if (typeof given !== 'string' && typeof given !== 'number') return given === true ? [`--${name}`] : [];
    const value = name === 'ccdt' ? maskedUrl(String(given)) : String(given);
    return /^-./.test(value) ? [`--${name}=${value}`] : [`--${name}`, value];
  });
}

/** An operation's text, with each field spelt as its flag, and no secret in a URL. */
export const withFlags = (text: string): string => maskedUrls(withFieldNames(text, (name) => `--${name}`));
