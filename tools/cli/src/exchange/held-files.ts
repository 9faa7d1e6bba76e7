import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 500;
/** What Windows, or a share of it, answers while another program has a file open. Elsewhere, EACCES does not pass. */
const HELD = ['EBUSY', 'EPERM', ...(process.platform === 'win32' ? ['EACCES'] : [])];

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** Virus scanners hold a new file for a moment. Meanwhile Windows refuses to open, rename, replace or remove it. */
export async function onceFree<Result>(useFile: () => Promise<Result>, patienceMs = PATIENCE_MS): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (let pause = 10; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await useFile();
    } catch (error) {
      if (!HELD.includes(codeOf(error)) || Date.now() > deadline) throw error;
      await sleep(pause);
    }
  }
}
