import { stopAll } from '@waypost/local-stack';

/** Runs the work, and stops all that it started when it ends, fails or is interrupted. */
export async function untilStopped(work: () => Promise<void>, exitCodeWhenInterrupted: number): Promise<void> {
  const state = { interrupted: false };
  const interrupt = (): void => {
    state.interrupted = true;
    void stopAll().then(() => process.exit(exitCodeWhenInterrupted));
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  try {
    await work();
  } catch (error) {
    if (!state.interrupted) throw error;
  } finally {
    await stopAll();
  }
}
