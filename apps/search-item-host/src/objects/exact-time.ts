/** A time in UTC with the database's microseconds, which a `Date` would lose. Two of them compare as text. */
export type ExactTime = string;

/** From a valid ISO 8601 time. */
export function exactTimeOf(time: string): ExactTime {
  const fraction = /\.(\d{1,6})/.exec(time)?.[1] ?? '';
  return `${new Date(time).toJSON().slice(0, 19)}.${fraction.padEnd(6, '0')}Z`;
}

/** The SQL that gives a `timestamptz` in this form. */
export function exactTimeSql(expression: string): string {
  return `to_char((${expression}) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;
}
