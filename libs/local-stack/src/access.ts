import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { LaunchError } from './launch-error.js';

const localAccess = z.object({
  gatewayUrl: z.string(),
  ownIssuerUrl: z.string(),
  /** Of every client of both issuers, and of the contract service's users. */
  secret: z.string(),
  signingKeys: z.object({ gateway: z.looseObject({}), own: z.looseObject({}) }),
});

/** The local stack's credentials. They are made at its first start and kept, so that tokens survive a restart. */
export type LocalAccess = z.output<typeof localAccess>;

const fileIn = (folder: string): string => join(folder, 'access.json');
const newKey = (): Record<string, unknown> =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });

export function readAccess(folder: string): LocalAccess {
  try {
    return localAccess.parse(JSON.parse(readFileSync(fileIn(folder), 'utf8')));
  } catch {
    throw new LaunchError(
      `${fileIn(folder)} cannot be read. The local stack writes it when it starts. From another folder, give --data-dir or WAYPOST_DATA_DIR.`,
    );
  }
}

export function writeAccess(folder: string, urls: Pick<LocalAccess, 'gatewayUrl' | 'ownIssuerUrl'>): LocalAccess {
  const fresh = { secret: randomBytes(12).toString('hex'), signingKeys: { gateway: newKey(), own: newKey() } };
  const access = { ...(existsSync(fileIn(folder)) ? readAccess(folder) : fresh), ...urls };
  writeFileSync(fileIn(folder), JSON.stringify(access), { mode: 0o600 });
  return access;
}

/** A stack that runs from the folder shows itself by serving the folder's key. */
export async function refuseIfRunning(folder: string): Promise<void> {
  if (!existsSync(fileIn(folder))) return;
  const { gatewayUrl, signingKeys } = readAccess(folder);
  const keys = await fetch(`${gatewayUrl}/jwks`, { signal: AbortSignal.timeout(2000) }).then(
    (response) => response.text(),
    String,
  );
  if (keys.includes(String(signingKeys.gateway.x))) {
    throw new LaunchError(
      `Waypost already runs from ${folder}, and its ports are taken (${gatewayUrl} answers). Stop it, or give another --data-dir and --port.`,
    );
  }
}
