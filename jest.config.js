import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8')).compilerOptions;
const aliases = Object.entries(paths).map(([alias, [target]]) => [
  `^${alias.replace('*', '(.*)')}$`,
  `<rootDir>/${target.replace('*', '$1')}`,
]);

export default {
  roots: ['apps', 'libs', 'tools'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['\\.(interop|system)\\.test\\.ts$'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '@swc/jest' },
  moduleNameMapper: { ...Object.fromEntries(aliases), '^(\\.{1,2}/.*)\\.js$': '$1' },
  reporters: ['default', '<rootDir>/tools/setup/totals-reporter.js'],
  globalSetup: '<rootDir>/tools/setup/shared-postgres.js',
  globalTeardown: '<rootDir>/tools/setup/stop-shared-postgres.js',
  setupFilesAfterEnv: ['<rootDir>/libs/testing/src/stop-after-tests.ts'],
  testTimeout: 120_000,
  // The tests mostly wait for their servers, so there are more workers than a small machine has cores.
  maxWorkers: 4,
  workerIdleMemoryLimit: '1GB',
};
