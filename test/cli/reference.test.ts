import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

describe('the manual', () => {
  it('has the current help of every command (npm run docs renews it)', () => {
    const current = execFileSync(process.execPath, ['scripts/command-reference.js'], { encoding: 'utf8' });
    expect(current).toContain('## dlqh sandbox create');
    expect(readFileSync('docs/commands.md', 'utf8')).toBe(current);
  });

  it('links only to files that exist', () => {
    const pages = ['README.md', ...readdirSync('docs').map((name) => join('docs', name))].filter((name) =>
      name.endsWith('.md'),
    );
    const links = pages.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
        join(dirname(page), target),
      ),
    );
    expect(links).toContain(join('docs', 'rules.md'));
    expect(links.filter((link) => !existsSync(link))).toEqual([]);
  });
});
