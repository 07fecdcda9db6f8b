// npm runs this after an install in this folder, and before it packs the folder or installs from a git URL.
import { existsSync } from 'node:fs';
import { INSTALL, npm } from './packages.js';

// A global install, or a pack of a fresh clone, gets here without the build tools.
if (!existsSync('node_modules/esbuild')) {
  // Native modules are compiled only if dlqh will run from this folder, and not from a packed copy.
  const { npm_command: command, npm_config_install_links: copies } = process.env;
  const isPacked = command === 'pack' || command === 'publish' || copies === 'true';
  if (process.env.DLQH_PREPARING) throw new Error('npm did not install esbuild');
  npm(isPacked ? `${INSTALL} --ignore-scripts` : INSTALL, { DLQH_PREPARING: '1' });
}

await import('./build.js');
