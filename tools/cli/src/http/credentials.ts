import { z } from 'zod';
import { EXIT, Failure } from '../failure.js';
import { parseJson, readText, reasonInPage, refusalOf, request, urlOf } from './request.js';
import type { Transport } from './transport.js';

export interface Credentials {
  /** The value of the `authorization` header. */
  header(transport: Transport): Promise<string>;
  /** Drops a token that was refused, and tells whether a new one is worth trying. */
  renew(): boolean;
}

export const BEARER_HELP = `
Credentials: WAYPOST_TOKEN, or WAYPOST_TOKEN_URL with WAYPOST_CLIENT_ID, WAYPOST_CLIENT_SECRET
and, if the issuer needs one, WAYPOST_SCOPE.`;
export const BASIC_HELP = '\nCredentials: WAYPOST_USERNAME and WAYPOST_PASSWORD.';

const tokenAnswer = z.object({ access_token: z.string(), expires_in: z.coerce.number().catch(300) });

const missing = (help: string): Failure =>
  new Failure(EXIT.credentials, 'NO_CREDENTIALS', `Credentials are missing. Set ${help.split(': ')[1] ?? ''}`);
const fixed = (header: string): Credentials => ({ header: () => Promise.resolve(header), renew: () => false });
const basic = (name: string, password: string): string =>
  `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`;

export function basicCredentials(): Credentials {
  const { WAYPOST_USERNAME: name, WAYPOST_PASSWORD: password } = process.env;
  if (!name || !password) throw missing(BASIC_HELP);
  return fixed(basic(name, password));
}

export function bearerCredentials(): Credentials {
  const {
    WAYPOST_TOKEN: token,
    WAYPOST_TOKEN_URL: url,
    WAYPOST_CLIENT_ID: id,
    WAYPOST_CLIENT_SECRET: secret,
    WAYPOST_SCOPE: scope,
  } = process.env;
  if (token) return fixedToken(token);
  if (!url || !id || !secret) throw missing(BEARER_HELP);
  return clientCredentials(url, id, secret, scope);
}

export function fixedToken(token: string): Credentials {
  return fixed(`Bearer ${token.trim().replace(/^bearer\s+/i, '')}`);
}

export function clientCredentials(tokenUrl: string, id: string, secret: string, scope?: string): Credentials {
  return new ClientCredentials(urlOf(tokenUrl, ''), basic(encodeURIComponent(id), encodeURIComponent(secret)), scope);
}

/** OAuth's client credentials grant. A token is replaced before it expires. */
class ClientCredentials implements Credentials {
  private token?: { header: string; until: number; uses: number };

  constructor(
    private readonly url: URL,
    private readonly authorization: string,
    private readonly scope?: string,
  ) {}

  async header(transport: Transport): Promise<string> {
    if (!this.token || Date.now() > this.token.until) this.token = await this.fetchToken(transport);
    this.token.uses++;
    return this.token.header;
  }

  renew(): boolean {
    const workedBefore = (this.token?.uses ?? 0) > 1;
    this.token = undefined;
    return workedBefore;
  }

  private async fetchToken(transport: Transport): Promise<NonNullable<ClientCredentials['token']>> {
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      ...(this.scope && { scope: this.scope }),
    }).toString();
    const headers = { authorization: this.authorization, 'content-type': 'application/x-www-form-urlencoded' };
    const response = await request(transport, this.url, { method: 'POST', headers, body });
    const status = response.statusCode ?? 0;
    if (status >= 500 || status === 429) throw await refusalOf(this.url, response);
    const text = await readText(this.url, response);
    const answer = parseJson(text, tokenAnswer);
    if (!answer) {
      const reason = text.includes('<title>') ? ` ${reasonInPage(this.url, text)}` : '';
      const message = `${this.url.origin} gave no token for WAYPOST_CLIENT_ID (${status}).${reason}`;
      throw new Failure(EXIT.credentials, 'TOKEN_REFUSED', message);
    }
    return { header: `Bearer ${answer.access_token}`, until: Date.now() + answer.expires_in * 800, uses: 0 };
  }
}
