import { SchemaError } from '../schema-error.js';

export interface Source {
  readonly path: string;
  readonly text: string;
}

export interface Position {
  readonly source: Source;
  readonly offset: number;
}

const MAX_QUOTED_LENGTH = 200;

export function fail(at: Position, reason: string): never {
  const lines = at.source.text.slice(0, at.offset).split(/\r\n|\r|\n/);
  throw new SchemaError(at.source.path, lines.length, (lines.at(-1)?.length ?? 0) + 1, reason);
}

/** Input as it may appear in an error: short, on one line and without control characters. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}
