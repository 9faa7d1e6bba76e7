import { once } from 'node:events';
import type { Adapter, AdapterPayload, JWK } from 'oidc-provider';
import { atStop } from './clean-up.js';
import { LOOPBACK } from './ports.js';

const TOKEN_SECONDS = 12 * 3600;

interface IssuerOptions {
  url: string;
  key: JWK;
  secret: string;
  /** The claims of a client's tokens, or nothing if there is no such client. */
  claimsFor: (clientId: string) => Record<string, unknown> | undefined;
}

/** An OpenID provider that gives JWTs for client credentials, for local use. */
export async function startIssuer({ url, key, secret, claimsFor }: IssuerOptions): Promise<void> {
  const { default: Provider } = await import('oidc-provider');
  const provider = new Provider(url, {
    adapter: (model) => lookUpOnly((id) => (model === 'Client' && claimsFor(id) ? client(id, secret) : undefined)),
    jwks: { keys: [key] },
    cookies: { keys: [secret] },
    ttl: { ClientCredentials: TOKEN_SECONDS },
    extraTokenClaims: (_, token) => claimsFor(token.clientId ?? ''),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        defaultResource: () => 'urn:waypost',
        getResourceServerInfo: () => ({ scope: '', accessTokenFormat: 'jwt', jwt: { sign: { alg: 'ES256' } } }),
      },
    },
  });
  const server = provider.listen(Number(new URL(url).port), LOOPBACK);
  await once(server, 'listening');
  atStop(() => server.close().closeAllConnections());
}

function client(id: string, secret: string): AdapterPayload {
  const flows = { grant_types: ['client_credentials'], response_types: [], redirect_uris: [] };
  return { client_id: id, client_secret: secret, id_token_signed_response_alg: 'ES256', ...flows };
}

/** Tokens are self-contained, so there is nothing to store. */
function lookUpOnly(find: (id: string) => AdapterPayload | undefined): Adapter {
  const nothing = (): Promise<undefined> => Promise.resolve(undefined);
  const unused = { upsert: nothing, findByUid: nothing, findByUserCode: nothing, consume: nothing, destroy: nothing };
  return { ...unused, revokeByGrantId: nothing, find: (id) => Promise.resolve(find(id)) };
}
