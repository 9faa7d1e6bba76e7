import { Problem } from '@waypost/problems';
import { RegistryFault } from '@waypost/registry';
import { problem } from '../problems.js';

export const notFound = (what: string): Problem => problem('NOT_FOUND', `No contract or deployment names ${what}.`);

/** What the database knows is still shown when a registry cannot be read. */
export function asProblemText(error: unknown): { problem: string } {
  if (error instanceof RegistryFault || (error instanceof Problem && error.code === 'REGISTRY_UNAVAILABLE'))
    return { problem: error.message };
  throw error;
}
