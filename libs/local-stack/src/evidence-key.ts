import { generateKeyPairSync } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The file of the key that signs the local exchange's evidence. It is made once, so that statements stay verifiable. */
export function evidenceKeyIn(folder: string): string {
  const file = join(folder, 'evidence-key.pem');
  if (existsSync(file)) return file;
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(file, privateKey.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600, flush: true });
  return file;
}
