import { Problem, unavailable } from '@waypost/problems';

export function storeUnavailable(cause: unknown): Problem {
  return unavailable('STORAGE_UNAVAILABLE', 'The payload store is not available.', cause);
}

export function storeFull(cause: unknown): Problem {
  return unavailable('STORAGE_FULL', 'The payload store is full.', cause);
}

export const PAYLOAD_MISSING = 'PAYLOAD_MISSING';

/** Never a 404: the message exists, and a client that stepped past it would lose it. */
export function payloadMissing(cause: unknown): Problem {
  return unavailable(PAYLOAD_MISSING, "The message's payload is missing from the store, or incomplete.", cause);
}

export function isStoreOutage(error: unknown): boolean {
  return error instanceof Problem && error.code === 'STORAGE_UNAVAILABLE';
}
