import { chmodSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const steps: (() => unknown)[] = [];
let stopping: Promise<void> | undefined;

export function atStop(step: () => unknown): void {
  steps.push(step);
}

/** Undoes all that was started, the latest first. A step that fails does not keep the others from running. */
export function stopAll(): Promise<void> {
  stopping ??= runSteps().finally(() => (stopping = undefined));
  return stopping;
}

async function runSteps(): Promise<void> {
  for (let step = steps.pop(); step; step = steps.pop()) await Promise.resolve().then(step).catch(console.error);
}

/** A folder that `stopAll` removes. Others may pass through it, since PostgreSQL may run as another user. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'waypost-'));
  chmodSync(folder, 0o711);
  atStop(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
