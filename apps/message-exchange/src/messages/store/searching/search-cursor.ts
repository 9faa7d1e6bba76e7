// A place in the order of searches is `<microseconds>_<id>_<mailbox>`.

/** The place from which a search goes on with everything that was stored before this time. It names no message. */
export function cursorBefore(time: Date): string {
  return `${time.getTime() * 1000}_00000000-0000-0000-0000-000000000000_0`;
}

export function timeOfCursor(cursor: string): Date {
  return new Date(Math.floor(parseInt(cursor) / 1000));
}
