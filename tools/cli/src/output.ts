import type { Failure } from './failure.js';

/** Names come from other people, and must not be able to steer the terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '\ufffd');

/** Results go to standard output, and everything else to standard error. */
export const output = {
  json: false,

  result(data: object, text: string): void {
    console.log(this.json ? JSON.stringify(data) : printable(text));
  },

  notice(text: string): void {
    console.error(this.json ? JSON.stringify({ notice: text }) : printable(text));
  },

  fail({ code, message, exitCode }: Failure): void {
    console.error(this.json ? JSON.stringify({ error: code, detail: message }) : `waypost: ${printable(message)}`);
    process.exitCode = exitCode;
  },
};

/** A field of an answer, on one line, so that nobody's text can pass for another row. */
export function cell(value: unknown): string {
  if (Array.isArray(value)) return value.map(cell).join(',');
  return typeof value === 'string'
    ? value.replace(/[\r\n\t]+/g, ' ')
    : value === undefined
      ? ''
      : JSON.stringify(value);
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
