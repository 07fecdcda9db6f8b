// Prints docs/commands.md from the help of the built program. With --write, it replaces that page.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

function sections(words) {
  const help = execFileSync(process.execPath, ['bin/dlqh.js', ...words, '--help'], { encoding: 'utf8' }).trimEnd();
  const name = ['dlqh', ...words].join(' ');
  const listed = /^Commands:\n(.*?)\n\n/ms.exec(help)?.[1] ?? '';
  const commands = [...listed.matchAll(new RegExp(`^ {2}${name} ([a-z]+)`, 'gm'))].map(([, word]) => word);
  const own = words.length > 0 && commands.length > 0 ? [] : [`## ${name}\n\n\`\`\`text\n${help}\n\`\`\`\n`];
  return [...own, ...commands.flatMap((word) => sections([...words, word]))];
}

const page = ['# Commands\n\nThe help of each command. `npm run docs` makes this page.\n', ...sections([])].join('\n');
if (process.argv.includes('--write')) writeFileSync('docs/commands.md', page);
else process.stdout.write(page);
