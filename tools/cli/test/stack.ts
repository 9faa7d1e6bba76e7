import { readdirSync } from 'node:fs';
import { localToken, startStack } from '@waypost/local-stack';
import { send } from '@waypost/testing';

export const { exchange, access } = await startStack();
const client = (issuer, id) => ({
  WAYPOST_EXCHANGE_URL: exchange.url,
  WAYPOST_TOKEN_URL: `${issuer}/token`,
  WAYPOST_CLIENT_ID: id,
  WAYPOST_CLIENT_SECRET: access.secret,
});
export const application = client(access.ownIssuerUrl, 'application');
export const partner = (bpId) => client(access.gatewayUrl, bpId);
export const authorization = `Bearer ${await localToken(access, 'application')}`;
export const filesIn = (folder) => readdirSync(folder).filter((name) => name !== '.waypost');

/** What the exchange has from a partner, oldest first. */
export async function uploadsOf(bpId) {
  const query = { bpId, size: 10_000 };
  return (await send(`${exchange.url}/api/internal/v3/messages`, { query, headers: { authorization } })).json.messages;
}
