import { once } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Adapter, AdapterPayload, JWK, default as Provider } from 'oidc-provider';
import { atStop } from './clean-up.js';
import { LOOPBACK } from './ports.js';

const TOKEN_SECONDS = 12 * 3600;
const RESOURCE = 'urn:waypost';

interface IssuerOptions {
  url: string;
  key: JWK;
  secret: string;
  /** The claims of a client's tokens, or nothing if there is no such client. */
  claimsFor: (clientId: string) => Record<string, unknown> | undefined;
  /** A page whose visitors are signed in with no question, and get the claims of the client named `account`. */
  page?: { clientId: string; url: string; account: string };
}

/** An OpenID provider that gives JWTs, for local use. */
export async function startIssuer({ url, key, secret, claimsFor, page }: IssuerOptions): Promise<void> {
  const { default: Provider } = await import('oidc-provider');
  const clientOf = (id: string): AdapterPayload | undefined => {
    const flow =
      id === page?.clientId
        ? {
            grant_types: ['authorization_code'],
            redirect_uris: [page.url],
            token_endpoint_auth_method: 'none' as const,
          }
        : claimsFor(id) && {
            grant_types: ['client_credentials'],
            response_types: [],
            redirect_uris: [],
            client_secret: secret,
          };
    return flow && { client_id: id, id_token_signed_response_alg: 'ES256', ...flow };
  };
  const lasting = ['ClientCredentials', 'AccessToken', 'IdToken', 'Interaction', 'Session', 'Grant'];
  const provider = new Provider(url, {
    adapter: (model) => inMemory(model === 'Client' ? clientOf : undefined),
    jwks: { keys: [key] },
    cookies: { keys: [secret] },
    ttl: Object.fromEntries(lasting.map((name) => [name, TOKEN_SECONDS])),
    extraTokenClaims: (_, token) => claimsFor('accountId' in token ? token.accountId : (token.clientId ?? '')),
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    clientBasedCORS: (_, origin) => page !== undefined && origin === new URL(page.url).origin,
    renderError: (context, { error, error_description: description = error }) => {
      context.body = `${description}. Open the console at ${page?.url ?? 'its own address'}.`;
    },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        defaultResource: () => RESOURCE,
        useGrantedResource: () => true,
        getResourceServerInfo: () => ({ scope: '', accessTokenFormat: 'jwt', jwt: { sign: { alg: 'ES256' } } }),
      },
    },
  });
  if (page) signInAtOnce(provider, page);
  const server = provider.listen(Number(new URL(url).port), LOOPBACK);
  await once(server, 'listening');
  atStop(() => server.close().closeAllConnections());
}

function signInAtOnce(provider: Provider, { clientId, account: accountId }: NonNullable<IssuerOptions['page']>): void {
  provider.use(async (context, next) => {
    if (!context.path.startsWith('/interaction/')) {
      await next();
      return;
    }
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope('openid');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  });
}

/** Tokens are self-contained, so only the steps of a sign-in are stored. */
function inMemory(find?: (id: string) => AdapterPayload | undefined): Adapter {
  const stored = new LRUCache<string, AdapterPayload>({ max: 1000 });
  const nothing = (): Promise<undefined> => Promise.resolve(undefined);
  const forget = (id: string): Promise<void> => Promise.resolve(void stored.delete(id));
  return {
    upsert: (id, payload) => Promise.resolve(void stored.set(id, payload)),
    find: (id) => Promise.resolve(find ? find(id) : stored.get(id)),
    findByUid: (uid) => Promise.resolve(stored.find((payload) => payload.uid === uid)),
    consume: forget,
    destroy: forget,
    findByUserCode: nothing,
    revokeByGrantId: nothing,
  };
}
