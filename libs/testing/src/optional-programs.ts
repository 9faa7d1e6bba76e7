import { findProgram } from '@waypost/local-stack';

/** Whether the programs are installed. If not, it says which tests are skipped for that. */
export function has(tests: string, ...programs: string[]): boolean {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length > 0)
    process.stderr.write(`Skipping the tests of ${tests}: ${missing.join(' and ')} not found on PATH.\n`);
  return missing.length === 0;
}
