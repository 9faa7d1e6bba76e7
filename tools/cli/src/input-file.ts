import { readFileSync, statSync } from 'node:fs';
import { decodeText } from '@waypost/settings';
import { usage } from './failure.js';

/** A file that the user has named. Whatever keeps it from being read is a fault of the input. */
export function readInput(file: string, maxBytes: number): Buffer {
  return naming(file, () => {
    if (statSync(file).size > maxBytes) throw new Error(`it is over the limit of ${maxBytes} bytes`);
    return readFileSync(file);
  });
}

export function readInputText(file: string, maxBytes: number): string {
  const bytes = readInput(file, maxBytes);
  return naming(file, () => decodeText(bytes));
}

function naming<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw usage(`${file} cannot be read: ${(error as Error).message}`);
  }
}
