// Installs what is missing, then builds. `npm run demo` starts with this, and `npm test` with `--tests`.
import { INSTALL, missingPackages, npm, unbuiltAddons } from './packages.js';

// The tests need ibmmq's addon, but not IBM's client. npm silently drops the package when that download fails.
const forTests = process.argv.includes('--tests');
const [wanted, env] = forTests ? [['ibmmq'], { MQIJS_NOREDIST: '1' }] : [[], {}];
const unbuilt = () => unbuiltAddons().filter((name) => forTests || name !== 'ibmmq');

if (missingPackages(wanted).length > 0) {
  console.error('Installing dependencies. Compiling the native ones can take a few minutes.');
  npm(INSTALL, env);
}
if (unbuilt().length > 0) npm(`rebuild ${unbuilt().join(' ')}`, env);

const lacking = [...missingPackages(wanted), ...unbuilt()];
if (lacking.length > 0) {
  console.error(`npm did not install and compile ${lacking.join(', ')}.`);
  console.error("Native modules need Python 3, make and a C++ compiler, and npm's ignore-scripts setting off.");
  console.error('To see what went wrong, run: npm install --foreground-scripts');
  process.exit(1);
}

await import('./build.js');
