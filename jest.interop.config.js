import usual from './jest.config.js';

/** The tests whose neighbours need a JDK. */
export default {
  ...usual,
  testMatch: ['**/*.interop.test.ts'],
  testPathIgnorePatterns: [],
  testTimeout: 300_000,
  maxWorkers: 2,
};
