import type { Problem } from '@waypost/problems';
import { problem } from '../problems.js';

export function registryUnavailable(remote: string, cause: unknown): Problem {
  return problem('REGISTRY_UNAVAILABLE', `The registry ${remote} cannot be read.`, { cause });
}
