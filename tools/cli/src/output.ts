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
