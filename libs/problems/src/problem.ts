import { STATUS_CODES } from 'node:http';
import { z } from 'zod';

/** RFC 9457, with a `code` that programs can rely on. */
export const problemDocument = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable name of the cause.'),
  detail: z.string().describe('The cause in words, naming the header, parameter or field.'),
  requestId: z.string().optional().describe("Finds the request in the service's log."),
});

interface ProblemOptions {
  headers?: Record<string, string>;
  /** Logged, and never shown to the client. */
  cause?: unknown;
}

/** An error that is meant for the client. Any other error becomes a 500 that shows nothing. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly headers: Readonly<Record<string, string>>;

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    { headers = {}, cause }: ProblemOptions = {},
  ) {
    super(detail, { cause });
    this.headers = headers;
  }

  toDocument(requestId?: string): z.infer<typeof problemDocument> {
    const { status, code, message } = this;
    return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, code, detail: message, requestId };
  }
}

export function invalidRequest(detail: string): Problem {
  return new Problem(400, 'INVALID_REQUEST', detail);
}

/** Something that the service depends on is down, and the same request will work once it is back. */
export function unavailable(code: string, detail: string, cause?: unknown): Problem {
  return new Problem(503, code, detail, { headers: { 'retry-after': '2' }, cause });
}
