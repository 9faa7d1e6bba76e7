import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@waypost/local-stack';

/** A zip with one entry: so many zeros, and then the text. */
export function zipOf(zeros: number, text: string, ...flags: string[]): Buffer {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'entry'), '');
  truncateSync(join(cwd, 'entry'), zeros);
  appendFileSync(join(cwd, 'entry'), text);
  execFileSync('zip', ['-q', '-1', ...flags, 'archive.zip', 'entry'], { cwd });
  return readFileSync(join(cwd, 'archive.zip'));
}
