import { z } from 'zod';
import type { LocalAccess } from './access.js';
import { LaunchError } from './launch-error.js';

export const SYSTEM_NAME = 'local';
const roles = (...names: string[]): string[] => names.map((name) => `${SYSTEM_NAME}_@${name}`);

/** At the gateway any client id is a partner's id. */
export const partnerClaims = (bpId: string): Record<string, unknown> => ({
  bproles: { [bpId]: roles('b2bmessagein_#write', 'b2bmessageout_#read', 'search_#read') },
});

export const OWN_CLIENTS = new Map([
  [
    'application',
    { userroles: roles('b2bmessageout_#write', 'b2bmessagein_#read', 'b2bmessagein_#write', 'searchitem_#write') },
  ],
  [
    'operator',
    {
      userroles: roles(
        'b2boperations_#read',
        'b2boperations_#write',
        'searchitem_#read',
        'searchitem_#write',
        'search_#read',
      ),
    },
  ],
  ['index-writer', { userroles: roles('searchitem_#read') }],
]);

export type LocalClient = 'application' | 'operator' | 'index-writer' | { bpId: string };

export async function localToken(access: LocalAccess, client: LocalClient): Promise<string> {
  const [issuer, id] = typeof client === 'string' ? [access.ownIssuerUrl, client] : [access.gatewayUrl, client.bpId];
  const authorization = `Basic ${btoa(`${encodeURIComponent(id)}:${access.secret}`)}`;
  const body = new URLSearchParams({ grant_type: 'client_credentials' });
  const response = await fetch(`${issuer}/token`, { method: 'POST', headers: { authorization }, body }).catch(() => {
    throw new LaunchError(`The local issuer at ${issuer} does not answer. Is the stack running?`);
  });
  if (!response.ok) throw new LaunchError(`The local issuer refused: ${await response.text()}`);
  return z.object({ access_token: z.string() }).parse(await response.json()).access_token;
}
