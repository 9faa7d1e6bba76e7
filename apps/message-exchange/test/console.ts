import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { startIssuer } from '@waypost/local-stack';
import { freePort, overflowsOf, textsOf } from '@waypost/testing';
import { OPERATE, startExchange, WATCH } from './exchange.js';

/** An exchange with a console, whose issuer signs anybody in with `user.roles`. */
export async function startConsole(settings = {}) {
  const [port, issuer] = [await freePort(), `http://127.0.0.1:${await freePort()}`];
  const [home, user] = [`http://127.0.0.1:${port}/b2b/console`, { roles: [WATCH, OPERATE] }];
  await startIssuer({
    url: issuer,
    key: generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }),
    secret: randomUUID(),
    claimsFor: () => ({ userroles: user.roles }),
    page: { clientId: 'console', url: home, account: 'operator' },
  });
  // The tests act through a second replica, which trusts their issuer and has no console.
  const plain = await startExchange(settings);
  const own = {
    '.console.client-id': 'console',
    '.console.audience': 'urn:depot',
    'server.context-path': '/b2b',
    'security.oauth2.resourceserver.authorization-server.issuer': issuer,
  };
  const exchange = await startExchange({ ...settings, ...plain.shared, ...own }, { port });
  return { plain, exchange, issuer, home, user };
}

/** What a user does in the page that `current` gives. */
export function userOf({ home, user }, current) {
  const press = (name) => current().getByRole('button', { name, exact: true }).press('Enter');
  return {
    press,
    open: (path) => current().goto(home + path),
    rowsOf: (name) => textsOf(current().getByRole('region', { name }).locator('tbody tr')),
    steps: () => textsOf(current().getByRole('list', { name: 'Timeline' }).locator('li > div')),
    expectToFit: async (name) => expect(await overflowsOf(current(), `exchange-${name}`)).toEqual([]),
    async search(text) {
      await current().getByRole('searchbox', { name: 'Search' }).fill(text);
      await current().keyboard.press('Enter');
      await current()
        .getByRole('heading', { name: `“${text.trim()}”` })
        .waitFor();
    },
    async signInWith(...roles) {
      user.roles = roles;
      await press('Sign out');
      await press('Sign in');
      await current().getByRole('button', { name: 'Sign out' }).waitFor();
    },
  };
}
