/** The tests that need the built program or a native addon, or that take long. All others are the fast tier. */
const SLOW = [
  '**/test/{bench,cli,console,contract,deploy,http,journal,mq/ibm,package,sandbox,simulation,tshark}/**/*.test.ts',
  '**/test/cases/trial.test.ts',
  '**/test/estate/process.test.ts',
  '**/test/engine/{copies,reconnect,returns,tuned-path}.test.ts',
  '**/test/ops/{find,history,init,no-doubles,repair-bulk,require-note,selection}.test.ts',
];

const common = {
  roots: ['<rootDir>/src', '<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    // Its own one-file build. Each test file would otherwise load the 640 modules of lodash-es.
    '^chevrotain$': '<rootDir>/node_modules/chevrotain/lib/chevrotain.mjs',
  },
  transform: { '\\.ts$': '<rootDir>/scripts/jest-transform.js' },
  setupFiles: ['<rootDir>/test/kit/seed.ts'],
};

export default {
  projects: [
    { ...common, displayName: 'fast', testMatch: ['**/*.test.ts', ...SLOW.map((glob) => `!${glob}`)] },
    { ...common, displayName: 'slow', testMatch: SLOW },
  ],
  coverageProvider: 'v8',
  collectCoverageFrom: ['src/**/*.ts'],
  coverageReporters: ['text-summary', 'html'],
  // Node never frees a test file's ES modules, so a worker is replaced before it runs short of heap.
  workerIdleMemoryLimit: '700MB',
  maxWorkers: '100%',
  testTimeout: 60_000,
};
