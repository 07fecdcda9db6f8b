import { hostname, userInfo } from 'node:os';

/** Who runs this process, and where. Anyone can set SUDO_USER, so it is recorded beside the real user. */
export const thisActor = () => ({
  user: userName(),
  sudoUser: process.env['SUDO_USER']?.trim() || undefined,
  host: hostname(),
});

/** A container can run as a user id that has no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${String(process.getuid?.())}`;
  }
}
