import { typeKeyOf } from '@waypost/registry';
import { z } from 'zod';
import { usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import type { Finding } from './rules.js';

/** A whole type, or one version of it. */
export interface Retirement {
  messageType: string;
  version?: string;
}

/** What a change takes away from those who use it. */
export type Removal = Retirement & Pick<Finding, 'file' | 'line'>;

const use = z.object({
  appName: z.string(),
  appVersion: z.string(),
  messageTypeVersion: z.string(),
  topic: z.string(),
  standing: z.enum(['deployed', 'reserved', 'retired']),
});
const usesOfType = z.object({ wasEverDeployedTo: z.boolean(), uses: z.array(use) });

const STANDINGS = { deployed: 'is deployed', reserved: 'is reserved', retired: 'may have left messages' };

export function parseRetirement(given: string, earlier: Retirement[] = []): Retirement[] {
  const [, messageType, version] = /^([^@\s]+)(?:@([^@\s]+))?$/.exec(given.trim()) ?? [];
  if (!messageType) throw usage(`--retire ${given} must have the form <type> or <type>@<version>.`);
  return [...earlier, { messageType, version }];
}

export function nameOfRetirement({ messageType, version }: Retirement): string {
  return version === undefined ? messageType : `${messageType}@${version}`;
}

export function allows({ messageType, version }: Retirement, removal: Retirement): boolean {
  return typeKeyOf(messageType) === typeKeyOf(removal.messageType) && (version ?? removal.version) === removal.version;
}

/** The removals that something in the environment stands against. It throws if the service cannot tell. */
export async function stillInUse(removals: Removal[], client: Client, environment: string): Promise<Finding[]> {
  const [findings, place] = [new Array<Finding>(), environment.toUpperCase()];
  for (const messageType of new Set(removals.map((removal) => removal.messageType))) {
    const path = `/api/deployments/uses${pathOf(messageType)}`;
    const { wasEverDeployedTo, uses } = await client.get(path, { query: { env: environment } }, usesOfType);
    if (!wasEverDeployedTo) throw usage(`Nothing was ever deployed in ${place}. Check --env.`);
    const ofType = removals.filter((removal) => removal.messageType === messageType);
    for (const { appName, appVersion, messageTypeVersion: version, topic, standing } of uses) {
      const removal = ofType.find((one) => allows(one, { messageType, version }));
      const message = `${messageType} ${version} cannot be retired yet: ${appName} ${appVersion} ${STANDINGS[standing]} with it on ${topic} in ${place}.`;
      if (removal) findings.push({ file: removal.file, line: removal.line, message });
    }
  }
  return findings;
}
