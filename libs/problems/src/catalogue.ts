import { Problem, type ProblemOptions } from './problem.js';

/** Error codes, each with its status and what it means. The OpenAPI descriptions and the manual's error pages follow it. */
export type Catalogue<Code extends string = string> = Record<Code, [status: number, meaning: string]>;

/** Gives the function that makes a catalogue's problems. Their `detail` is the code's meaning, unless one is given. */
export function problemsOf<Code extends string>(
  catalogue: Catalogue<Code>,
): (code: Code, detail?: string, options?: ProblemOptions) => Problem {
  return (code, detail = catalogue[code][1], options) => new Problem(catalogue[code][0], code, detail, options);
}

export const COMMON_PROBLEMS = {
  INVALID_REQUEST: [400, 'A parameter, a header or the body is missing or malformed.'],
  BODY_INCOMPLETE: [400, 'The connection ended before the body was complete.'],
  UNAUTHORIZED: [401, 'The credentials are missing or not valid.'],
  FORBIDDEN: [403, 'The caller may not do this.'],
  NOT_FOUND: [404, 'There is no such route or page.'],
  REQUEST_TIMEOUT: [408, 'The request came too slowly.'],
  BODY_TOO_LARGE: [413, 'The body is over its limit.'],
  UNSUPPORTED_CONTENT_ENCODING: [415, 'Header content-encoding must be identity, or left out.'],
  UNSUPPORTED_MEDIA_TYPE: [415, 'A JSON body has another content-type, or a charset that is not supported.'],
  EXPECTATION_FAILED: [417, 'Header expect must be 100-continue.'],
  SHARE_EXCEEDED: [429, "The caller's requests under way take up its share of this replica."],
  HEADERS_TOO_LARGE: [431, 'The URL and headers together are over their limit.'],
  INTERNAL_ERROR: [500, 'The request failed because of a fault in the service.'],
  DATABASE_UNAVAILABLE: [503, 'The database is not available.'],
  REPLICA_BUSY: [503, 'This replica has no room for the request at the moment.'],
  SHUTTING_DOWN: [503, 'This replica is stopping.'],
} satisfies Catalogue;

export const TOKEN_PROBLEMS = {
  ISSUER_UNAVAILABLE: [503, "The keys of the token's issuer cannot be fetched."],
} satisfies Catalogue;

/** For the libraries. A service has its own, with its own codes too. */
export const commonProblem = problemsOf({ ...COMMON_PROBLEMS, ...TOKEN_PROBLEMS });

export function invalidRequest(detail: string): Problem {
  return commonProblem('INVALID_REQUEST', detail);
}
