import { fetchBody, fetchJson, HOME, parameters, Trouble } from '@waypost/console/page';
import { ErrorResponse, UserManager, type User } from 'oidc-client-ts';

/** A mark in the browser's local storage, from a sign-in until a sign-out. It is no secret, and opens nothing. */
const SIGNED_IN = `signed in at ${HOME}`;

/**
 * Authorization code with PKCE. The tokens are in the tab's session storage, and end with it. A new tab gets tokens of
 * its own from the issuer, which still knows the user.
 */
export class Session {
  private renewing?: Promise<User | null>;

  private constructor(private readonly users: UserManager) {}

  static async open(): Promise<Session> {
    const { issuer, clientId, scope, audience } = await fetchJson<
      Record<'issuer' | 'clientId' | 'scope', string> & { audience?: string }
    >('/console/data/sign-in');
    const home = location.origin + HOME;
    const addresses = { redirect_uri: home, post_logout_redirect_uri: home };
    const settings = {
      authority: issuer,
      client_id: clientId,
      scope,
      extraQueryParams: audience === undefined ? undefined : { audience },
      automaticSilentRenew: false,
      requestTimeoutInSeconds: 20,
    };
    return new Session(new UserManager({ ...settings, ...addresses }));
  }

  /** Nothing, if nobody has signed in. When the issuer has just sent the browser back, it goes on to where sign-in began. */
  async userName(): Promise<string | undefined> {
    if (parameters.has('state') && (parameters.has('code') || parameters.has('error'))) {
      const answer = location.href;
      history.replaceState(null, '', HOME);
      const { state } = await this.users.signinRedirectCallback(answer).catch((error: unknown) => {
        localStorage.removeItem(SIGNED_IN);
        if (error instanceof ErrorResponse) history.replaceState(null, '', viewIn(error.state));
        throw this.signedOut(`The sign-in failed: ${messageOf(error)}.`);
      });
      localStorage.setItem(SIGNED_IN, 'yes');
      location.replace(viewIn(state));
      return new Promise(() => undefined);
    }
    const { profile } = (await this.users.getUser()) ?? {};
    if (!profile && localStorage.getItem(SIGNED_IN)) await this.signIn('replace');
    return profile?.name ?? profile?.preferred_username ?? profile?.sub;
  }

  async signIn(redirectMethod: 'assign' | 'replace' = 'assign'): Promise<void> {
    await this.users.clearStaleState();
    await this.users
      .signinRedirect({ state: location.pathname + location.search, redirectMethod })
      .catch((error: unknown) => {
        const hint = isSecureContext
          ? `The issuer does not answer this page (${messageOf(error)}).`
          : 'Signing in needs an https address.';
        throw new Trouble(hint);
      });
  }

  /** Also at the issuer, if that offers it. */
  async signOut(): Promise<void> {
    localStorage.removeItem(SIGNED_IN);
    await this.users.signoutRedirect().catch(async () => {
      await this.users.removeUser();
      location.assign(HOME);
    });
  }

  /** A request that was refused for its token has done nothing, so it is repeated once with a renewed one. */
  async call<Body>(
    path: string,
    read: (response: Response) => Promise<Body>,
    method = 'GET',
    json?: object,
  ): Promise<Body> {
    const send = (user: User | null): Promise<Body | undefined> => {
      if (!user || user.expired) return Promise.resolve(undefined);
      const headers = {
        authorization: `Bearer ${user.access_token}`,
        ...(json && { 'content-type': 'application/json' }),
      };
      return fetchBody(path, read, {
        method,
        headers,
        body: json && JSON.stringify(json),
        cache: 'no-store',
      }).catch((error: unknown) => {
        if (!(error instanceof Trouble) || error.status !== 401) throw error;
        refusal = ` ${error.message}`;
        return undefined;
      });
    };
    let refusal = '';
    const body = (await send(await this.users.getUser())) ?? (await send(await this.renew()));
    if (body === undefined) throw this.signedOut(`Your session has ended.${refusal}`);
    return body;
  }

  /** One at a time, since a refresh token may work only once. */
  private renew(): Promise<User | null> {
    return (this.renewing ??= this.users
      .getUser()
      .then((user) => (user?.refresh_token ? this.users.signinSilent() : null))
      .catch((error: unknown) => {
        if (error instanceof ErrorResponse) return null;
        throw new Trouble(`The issuer does not answer (${messageOf(error)}).`);
      })
      .finally(() => (this.renewing = undefined)));
  }

  private signedOut(message: string): Trouble {
    return new Trouble(message, 401, { label: 'Sign in again', run: () => this.signIn() });
  }
}

function viewIn(state: unknown): string {
  return location.origin + (typeof state === 'string' && state.startsWith(HOME) ? state : HOME);
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
