import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { useWorkspace } from '../kit/program.js';

const workspace = useWorkspace();

it('starts from the code that the build has compiled', () => {
  const probe = "import('./bin/load.js').then(({ load }) => console.log(load().script.cachedDataRejected))";
  expect(execFileSync(process.execPath, ['-e', probe], { encoding: 'utf8', env: {} })).toBe('false\n');
});

it.each([
  ['another Node, which has no compiled code', (file) => !file.endsWith('.cache'), []],
  ['V8 flags that do not fit the compiled code', () => true, ['--no-opt']],
])('runs under %s', (_, filter, flags) => {
  const { path } = workspace();
  for (const name of ['bin', 'dist', 'package.json']) cpSync(name, path(name), { recursive: true, filter });
  symlinkSync(resolve('node_modules'), path('node_modules'), 'junction');
  const args = [...flags, path('bin/dlqh.js'), 'check', 'rules/demo.rul'];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toContain('rules/demo.rul: valid');
});
