import { importPKCS8 } from 'jose/key/import';
import * as oauth from 'oauth4webapi';
import { z } from 'zod';
import { EXIT, Failure, usage } from '../failure.js';
import { privateKeyIn } from './certificates.js';
import { httpUrl, parseJson, readText, reasonInPage, refusalOf, request } from './request.js';
import type { Transport } from './transport.js';

export interface OAuthClient {
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  /** By default `private_key_jwt` if there is a key file, and else `client_secret_basic`. */
  clientAuth?: string;
  clientKeyFile?: string;
  clientKeyId?: string;
  keyPassword?: string;
  /** Whom a signed assertion is addressed to, if not to `tokenUrl`. */
  issuer?: string;
  scope?: string;
  audience?: string;
}

export interface Token {
  value: string;
  seconds: number;
}

const ALGORITHMS = new Map([
  ['rsa', 'RS256'],
  ['prime256v1', 'ES256'],
  ['secp384r1', 'ES384'],
  ['secp521r1', 'ES512'],
]);

/** The library's own reading of an answer would also verify an ID token in it, which takes the issuer's metadata. */
const tokenAnswer = z.object({ access_token: z.string(), expires_in: z.coerce.number().catch(300) });
const errorAnswer = z.object({ error: z.string(), error_description: z.string().catch('') });

/** OAuth's client credentials grant. Wrong settings are refused here, before anything is sent. */
export function tokenSource(client: OAuthClient): (transport: Transport) => Promise<Token> {
  const { clientId, scope, audience } = client;
  const [url, authenticate] = [httpUrl(client.tokenUrl), authenticationOf(client)];
  const server = { issuer: client.issuer || url.href, token_endpoint: url.href };
  const parameters = { ...(scope && { scope }), ...(audience && { audience }) };
  return async (transport) => {
    const answer = await oauth.clientCredentialsGrantRequest(
      server,
      { client_id: clientId },
      authenticate,
      parameters,
      {
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- The mark only warns of http, which the local issuers use.
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: async (_, { method, headers, body }) => {
          const response = await request(transport, url, { method, headers, body: body.toString() });
          const status = response.statusCode ?? 0;
          if (status >= 500 || status === 429) throw await refusalOf(url, response);
          return new Response((await readText(url, response)) || null, { status });
        },
      },
    );
    const text = await answer.text();
    const token = parseJson(text, tokenAnswer);
    if (token) return { value: token.access_token, seconds: token.expires_in };
    const message = `${url.origin} gave no token for the client ${clientId} (${answer.status}). ${reasonIn(url, text)}`;
    throw new Failure(EXIT.credentials, 'TOKEN_REFUSED', message);
  };
}

function reasonIn(url: URL, text: string): string {
  const refusal = parseJson(text, errorAnswer);
  if (!refusal) return reasonInPage(url, text);
  return `It says ${[refusal.error, refusal.error_description].filter(Boolean).join(': ').slice(0, 1000)}`;
}

function authenticationOf(client: OAuthClient): oauth.ClientAuth {
  const { clientId, clientSecret, clientKeyFile } = client;
  const method = client.clientAuth?.trim() || (clientKeyFile ? 'private_key_jwt' : 'client_secret_basic');
  if (method === 'private_key_jwt') {
    if (!clientKeyFile) throw usage('private_key_jwt needs a key, in WAYPOST_CLIENT_KEY_FILE.');
    return signingWith(clientKeyFile, client);
  }
  if (method !== 'client_secret_basic' && method !== 'client_secret_post')
    throw usage('WAYPOST_CLIENT_AUTH must be client_secret_basic, client_secret_post or private_key_jwt.');
  if (!clientSecret) throw usage(`${method} needs a secret, in WAYPOST_CLIENT_SECRET.`);
  if (method === 'client_secret_post') return oauth.ClientSecretPost(clientSecret);
  // The library also escapes - _ and . here, and some issuers compare the escaped text with the secret.
  const basic = btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`);
  return (_server, _client, _body, headers) => headers.set('authorization', `Basic ${basic}`);
}

function signingWith(file: string, { clientKeyId, keyPassword }: OAuthClient): oauth.ClientAuth {
  const privateKey = privateKeyIn(file, keyPassword);
  const { namedCurve, modulusLength = Infinity } = privateKey.asymmetricKeyDetails ?? {};
  const algorithm = ALGORITHMS.get(namedCurve ?? privateKey.asymmetricKeyType ?? '');
  if (!algorithm || modulusLength < 2048)
    throw usage(`${file} must hold an RSA key of 2048 bits or more, or a key on the curve P-256, P-384 or P-521.`);
  return async (...call) => {
    const key = await importPKCS8(privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(), algorithm);
    await oauth.PrivateKeyJwt({ key, kid: clientKeyId || undefined })(...call);
  };
}
