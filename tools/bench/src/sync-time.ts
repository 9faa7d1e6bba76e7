import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchFolder } from '@waypost/testing';
import { median, millisecondsOf } from './measure.js';

/** How long the disk of the benchmarks' data takes to sync one overwritten page, as PostgreSQL does at a commit. */
export async function syncTime(): Promise<string> {
  const [file, page] = [await open(join(scratchFolder(), 'log'), 'w'), Buffer.alloc(8192, 1)];
  const times = [];
  for (let count = 0; count < 200; count++) {
    await file.write(page, 0, page.length, 0);
    times.push(await millisecondsOf(() => file.datasync()));
  }
  await file.close();
  return `a sync takes ${Math.round(median(times) * 1000)} µs`;
}
