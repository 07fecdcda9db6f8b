export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, diagnostics: false, tsconfig: { module: 'ESNext', noEmit: false, esModuleInterop: true } },
    ],
  },
  setupFiles: ['<rootDir>/test/kit/seed.ts'],
  // Node never frees a test file's ES modules, so a worker is replaced before it runs short of heap.
  workerIdleMemoryLimit: '700MB',
  maxWorkers: '100%',
  testTimeout: 60_000,
};
