/** Ends a Jest run with one line of totals and, in CI, fails a run in which any test was skipped. */
export default class TotalsReporter {
  #skipped = 0;

  /**
   * @param {unknown} _contexts
   * @param {import('@jest/test-result').AggregatedResult} results
   * @returns {void}
   */
  onRunComplete(_contexts, results) {
    this.#skipped = results.numPendingTests + results.numTodoTests;
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    console.log(`${results.numPassedTests} passed, ${failed} failed, ${this.#skipped} skipped`);
  }

  /** @returns {Error | undefined} */
  getLastError() {
    return process.env.CI && this.#skipped > 0 ? new Error('A skipped test is a failure in CI.') : undefined;
  }
}
