// The exports of the console and of the command. This runs in a browser too.
import { stringify } from 'csv-stringify/browser/esm/sync';
import writeXlsx, { type Cell } from 'write-excel-file/universal';

/** Programs read the CSV by position, so a new column goes last. */
const COLUMNS = [
  ...['storedAt', 'direction', 'bpId', 'messageId', 'messageType', 'status', 'partnerExternalReference'],
  ...['reason', 'downloadedAt', 'answeredAt', 'erasedAt', 'expiresAt', 'contentType', 'size', 'sha256'],
  ...['topicName', 'groupId', 'partnerTopic', 'scanStatus', 'threat', 'fileName', 'copyOf', 'scanFailure'],
];

/**
 * A spreadsheet that splits at semicolons or tabs ignores the quotes in the middle of its fields, so it starts a new
 * cell after each of these characters, and a new row after a line break.
 */
const BEFORE_FORMULA = /(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

/** An apostrophe stands before whatever could start a formula. */
export function csvOf(messages: object[]): string {
  return stringify(messages, {
    header: true,
    columns: COLUMNS,
    quoted_match: /[;\t\r]/,
    cast: { string: (text) => text.replace(BEFORE_FORMULA, "'") },
  });
}

/** Every cell but the size is text, exactly as it was sent. */
export function xlsxOf(messages: object[]): Promise<Blob> {
  const rows = messages.map((message) => COLUMNS.map((column) => cellOf(Reflect.get(message, column))));
  return writeXlsx([COLUMNS.map((value) => ({ value, fontWeight: 'bold' as const })), ...rows], {
    sheet: 'Messages',
    stickyRowsCount: 1,
    columns: COLUMNS.map((column) => ({ width: /At$|Id$|Reference$|Name$/.test(column) ? 26 : 16 })),
  }).toBlob();
}

function cellOf(value: unknown): Cell {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return null;
  // Excel's format reads `_x0041_` as A, unless its underscore is escaped in the same way.
  return { type: String, format: '@', value: value.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_') };
}
