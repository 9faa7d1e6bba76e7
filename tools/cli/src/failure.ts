export const EXIT = { no: 1, usage: 2, refused: 3, credentials: 4, unavailable: 5, local: 6 };

export const EXIT_CODES_HELP = `
Exit codes:
  0  done, or the answer is yes
  1  the answer is no
  2  the command line or an input file is wrong
  3  the service refused the request
  4  the credentials are missing, wrong or not enough
  5  the service stayed unavailable; the same command may work later
  6  something failed on this machine`;

/** Ends the command with a message and an exit code. */
export class Failure extends Error {
  constructor(
    readonly exitCode: number,
    readonly code: string,
    message: string,
    /** The HTTP status behind it, and how long the service asked to wait. */
    readonly http?: { status: number; retryAfterSeconds?: number },
  ) {
    super(message);
  }

  /** The same failure, told with more of its circumstances. */
  reworded(message: string): Failure {
    return new Failure(this.exitCode, this.code, message, this.http);
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const expected = error instanceof Error && (error.name === 'LaunchError' || 'syscall' in error);
    return new Failure(
      EXIT.local,
      'LOCAL_FAILURE',
      expected ? error.message : ((error instanceof Error ? error.stack : undefined) ?? String(error)),
    );
  }
}

export function usage(message: string): Failure {
  return new Failure(EXIT.usage, 'USAGE', message);
}

/** What a schema has found wrong with an input file, or with a line of one. */
export function malformed(place: string, issues: { path: PropertyKey[]; message: string }[]): Failure {
  return usage(`${place}: ${issues.map(({ path, message }) => `${path.join('.') || 'it'} ${message}`).join('; ')}.`);
}

/** What an HTTP refusal means for the command. */
export function exitCodeOf(status: number): number {
  if (status >= 500 || status === 408 || status === 429) return EXIT.unavailable;
  return status === 401 || status === 403 || status === 407 ? EXIT.credentials : EXIT.refused;
}
