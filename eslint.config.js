import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** The folders of src/. Each may import only those after it. */
// prettier-ignore
const LAYERS = [
  'console', 'cli', 'http', 'report', 'estate', 'ops', 'selftest', 'journal', 'engine', 'inspect', 'cases', 'sandbox', 'sqlite', 'dump', 'rules',
  'mq', 'message',
];

const fence = (layer, rank) => {
  const ban = (regex, message) => ({ regex, message });
  const patterns = [
    ban(
      `^(\\.\\./)+(${LAYERS.slice(0, rank).join('|')})/`,
      `${layer}/ may import only the folders after it in LAYERS.`,
    ),
    ban('/engine/(?!index\\.js)', "Use the engine's one entry point."),
    ...(layer === 'cli'
      ? []
      : [ban('^(ibmmq|yargs.*|(node:)?process)$', 'This belongs to cli/, or is loaded by mq/ibm/.')]),
    ...(layer === 'report' ? [] : [ban('^chalk$', 'Only report/ colours text.')]),
    ...(layer === 'ops' ? [] : [ban('/mq/ibm/', 'Only ops/ chooses the adapter.')]),
  ];
  return {
    files: [`src/${layer}/**/*.{ts,tsx}`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-globals': layer === 'cli' ? 'off' : ['error', 'process', 'console'],
    },
  };
};

export default defineConfig(
  { ignores: ['dist/', 'coverage/'] },
  js.configs.recommended,
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  { files: ['test/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unnecessary-condition': ['error', { allowConstantLoopConditions: true }],
      // The embedded queue manager answers at once, behind an asynchronous interface.
      '@typescript-eslint/require-await': 'off',
    },
  },
  LAYERS.map(fence),
  {
    files: ['src/console/**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(\\.\\./)+(${LAYERS.join('|')})/`,
              allowTypeImports: true,
              message: 'The browser takes only types from the rest.',
            },
          ],
        },
      ],
    },
  },
  // ibmmq reads the environment, and writes to the console, as it loads. Only the process knows what it loaded,
  // and who runs it.
  { files: ['src/mq/ibm/{client,version}.ts', 'src/journal/actor.ts'], rules: { 'no-restricted-globals': 'off' } },
);
