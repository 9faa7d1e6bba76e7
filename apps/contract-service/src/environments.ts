import { invalidRequest } from '@waypost/problems';
import type { Settings } from './settings.js';

/** Routes that remove something or read the history do not ask, so that a typo can still be found and undone. */
export function refuseUnlistedEnvironment({ messagecontract: { environments } }: Settings, environment?: string): void {
  if (environment === undefined || environments.length === 0 || environments.includes(environment)) return;
  throw invalidRequest(`The environment ${environment} is not known. There are ${environments.join(', ')}.`);
}
