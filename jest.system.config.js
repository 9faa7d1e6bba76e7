import usual from './jest.config.js';

/** The tests with a browser, a failing database, Kubernetes' API server or a released build. */
export default { ...usual, testMatch: ['**/*.system.test.ts'], testPathIgnorePatterns: [], maxWorkers: 3 };
