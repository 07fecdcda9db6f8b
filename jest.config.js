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
  testTimeout: 60_000,
};
