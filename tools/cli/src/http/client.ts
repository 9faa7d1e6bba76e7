import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { EXIT, Failure, usage } from '../failure.js';
import type { TlsFiles } from './certificates.js';
import type { Credentials } from './credentials.js';
import { discard, parseJson, readText, refusalOf, request, urlOf, type Request, type Values } from './request.js';
import { Transport } from './transport.js';

const LONGEST_PAUSE_MS = 15_000;

export interface ConnectionOptions extends TlsFiles {
  url: string;
  retries: number;
}

type Call = Request & { query?: Values; /** Statuses, apart from 2xx, that are answers. */ also?: number[] };

/** Every request that the command makes can be repeated without harm, so all of them are retried. */
export class Client {
  private readonly transport: Transport;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly credentials: Credentials,
    private readonly onRetry?: (notice: string) => void,
  ) {
    this.transport = new Transport(options);
  }

  get url(): string {
    return urlOf(this.options.url, '').href;
  }

  /** For trouble that does not end the call. */
  tell(notice: string): void {
    this.onRetry?.(notice);
  }

  async retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.exitCode !== EXIT.unavailable || failures >= this.options.retries) throw error;
        const backOff = 250 * 2 ** failures * (1 + Math.random());
        const pause = Math.min(Math.max(backOff, (error.http?.retryAfterSeconds ?? 0) * 1000), LONGEST_PAUSE_MS);
        this.tell(`${error.message}; trying again in ${(pause / 1000).toFixed(1)} s`);
        await sleep(pause);
      }
    }
  }

  /** One attempt. If its token is refused, it is made once more with a new one. */
  async open(path: string, { query, also = [], ...call }: Call): Promise<{ url: URL; response: IncomingMessage }> {
    const url = urlOf(this.options.url, path, query);
    const sendWith = (authorization?: string): Promise<IncomingMessage> =>
      request(this.transport, url, { ...call, headers: { ...call.headers, authorization } });
    const first = await this.credentials.header(this.transport);
    let response = await sendWith(first);
    if (response.statusCode === 401 && this.credentials.renew(first)) {
      discard(response);
      response = await sendWith(await this.credentials.header(this.transport));
    }
    const status = response.statusCode ?? 0;
    if (status >= 300 && !also.includes(status)) throw await refusalOf(url, response);
    return { url, response };
  }

  /** Only the expected status says that something is stored: a login page in the way would answer 200. */
  put(path: string, call: Call, expected = 201): Promise<void> {
    return this.change(path, { ...call, method: 'PUT' }, expected);
  }

  delete(path: string, expected = 200): Promise<void> {
    return this.change(path, { method: 'DELETE' }, expected);
  }

  private change(path: string, call: Call, expected: number): Promise<void> {
    return this.retrying(async () => {
      const { url, response } = await this.open(path, call);
      discard(response);
      const isPage = response.headers['content-type']?.startsWith('text/html');
      if (response.statusCode !== expected || isPage) throw notWaypost(url);
    });
  }

  /** Also for another `method`, if its answer is JSON. */
  get<Body>(path: string, call: Call, schema: z.ZodType<Body>): Promise<Body> {
    return this.read(path, call, (text) => parseJson(text, schema));
  }

  text(path: string, call: Call, form: RegExp): Promise<string> {
    return this.read(path, call, (text) => (form.test(text) ? text : undefined));
  }

  private read<Body>(path: string, call: Call, parse: (text: string) => Body | undefined): Promise<Body> {
    return this.retrying(async () => {
      const { url, response } = await this.open(path, call);
      const body = parse(await readText(url, response));
      if (body === undefined) throw notWaypost(url);
      return body;
    });
  }
}

export function withJson(method: string, body: object): Call {
  return { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

export function notWaypost(url: URL): Failure {
  return new Failure(EXIT.refused, 'UNEXPECTED_ANSWER', `${url.origin} did not answer as Waypost does. Check --url.`);
}

export function pathOf(...segments: string[]): string {
  if (segments.includes('')) throw usage('An argument is empty. If it comes from a variable, that is not set.');
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join('');
}
