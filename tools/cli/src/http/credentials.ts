import { EXIT, Failure } from '../failure.js';
import { tokenSource, type OAuthClient, type Token } from './oauth.js';
import type { Transport } from './transport.js';

export interface Credentials {
  /** The value of the `authorization` header. */
  header(transport: Transport): Promise<string | undefined>;
  /** Drops a header that was refused, and tells whether there may be another to try. */
  renew(refused: string | undefined): boolean;
}

export const BEARER_HELP = `
Credentials: WAYPOST_TOKEN, or WAYPOST_TOKEN_URL with WAYPOST_CLIENT_ID and either WAYPOST_CLIENT_SECRET
or WAYPOST_CLIENT_KEY_FILE. An issuer may also need WAYPOST_SCOPE, WAYPOST_AUDIENCE,
WAYPOST_CLIENT_AUTH=client_secret_post, WAYPOST_CLIENT_KEY_ID or WAYPOST_ISSUER.`;
export const BASIC_HELP = '\nCredentials: WAYPOST_USERNAME and WAYPOST_PASSWORD.';

const missing = (help: string): Failure =>
  new Failure(EXIT.credentials, 'NO_CREDENTIALS', `Credentials are missing. Set ${help.split(': ')[1] ?? ''}`);
const fixed = (header?: string): Credentials => ({ header: () => Promise.resolve(header), renew: () => false });

export const NO_CREDENTIALS = fixed();

export function basicCredentials(): Credentials {
  const { WAYPOST_USERNAME: name, WAYPOST_PASSWORD: password } = process.env;
  if (!name || !password) throw missing(BASIC_HELP);
  return fixed(`Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`);
}

export function bearerCredentials(): Credentials {
  const { env } = process;
  if (env.WAYPOST_TOKEN) return fixedToken(env.WAYPOST_TOKEN);
  if (!env.WAYPOST_TOKEN_URL || !env.WAYPOST_CLIENT_ID || !(env.WAYPOST_CLIENT_SECRET || env.WAYPOST_CLIENT_KEY_FILE))
    throw missing(BEARER_HELP);
  return new ClientCredentials({
    tokenUrl: env.WAYPOST_TOKEN_URL,
    clientId: env.WAYPOST_CLIENT_ID,
    clientSecret: env.WAYPOST_CLIENT_SECRET,
    clientAuth: env.WAYPOST_CLIENT_AUTH,
    clientKeyFile: env.WAYPOST_CLIENT_KEY_FILE,
    clientKeyId: env.WAYPOST_CLIENT_KEY_ID,
    keyPassword: env.WAYPOST_KEY_PASSWORD,
    issuer: env.WAYPOST_ISSUER,
    scope: env.WAYPOST_SCOPE,
    audience: env.WAYPOST_AUDIENCE,
  });
}

export function fixedToken(token: string): Credentials {
  return fixed(`Bearer ${token.trim().replace(/^bearer\s+/i, '')}`);
}

/** A token from an issuer, which is replaced before it expires. Calls that need one at the same time share it. */
export class ClientCredentials implements Credentials {
  private readonly fetchToken: (transport: Transport) => Promise<Token>;
  private current?: { header: string; until: number };
  private fetching?: Promise<string>;

  constructor(client: OAuthClient) {
    this.fetchToken = tokenSource(client);
  }

  async header(transport: Transport): Promise<string> {
    if (this.current && Date.now() < this.current.until) return this.current.header;
    return (this.fetching ??= this.replace(transport).finally(() => (this.fetching = undefined)));
  }

  renew(refused: string | undefined): boolean {
    if (this.current?.header === refused) this.current = undefined;
    return true;
  }

  private async replace(transport: Transport): Promise<string> {
    const { value, seconds } = await this.fetchToken(transport);
    this.current = { header: `Bearer ${value}`, until: Date.now() + seconds * 800 };
    return this.current.header;
  }
}
