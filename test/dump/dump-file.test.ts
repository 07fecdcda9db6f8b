import { readDumpFile } from '../../src/cli/dump-file.js';
import { useWorkspace } from '../kit/program.js';
import { chunked, collect } from './kit.js';

const workspace = useWorkspace();

const readFile = (file, stdin = '') => collect(readDumpFile(file, { input: chunked(stdin) }));
const saved = (content) => workspace().path(workspace().file('dump.txt', content));

describe('a dump named on the command line', () => {
  it('is read from a file, or from stdin for -', async () => {
    expect((await readFile(saved('N\nS "file"')))[0].data.toString()).toBe('file');
    expect((await readFile('-', 'N\nS "stdin"'))[0].data.toString()).toBe('stdin');
  });

  it('is a usage error, with the place and the cause, when it is bad', async () => {
    const cause = 'the data has an odd number of hex digits (1)';
    const file = saved('N\nX 4');
    await expect(readFile(file)).rejects.toMatchObject({ status: 2, message: `${file}:2: ${cause}` });
    await expect(readFile('-', 'N\nX 4')).rejects.toMatchObject({ status: 2, message: `stdin:2: ${cause}` });
  });

  it.each([
    ['missing.txt', 'no such file or directory'],
    ['.', 'it is a folder'],
  ])('is a usage error when it is %s', async (name, cause) => {
    const file = workspace().path(name);
    await expect(readFile(file)).rejects.toMatchObject({
      status: 2,
      message: `Cannot read the dump ${file}: ${cause}`,
    });
  });
});
