import { unavailable, type Problem } from '@waypost/problems';

export type FaultReason =
  | 'REGISTRY_NOT_ALLOWED'
  | 'REVISION_NOT_FOUND'
  | 'DESCRIPTOR_NOT_FOUND'
  | 'AMBIGUOUS_DESCRIPTOR'
  | 'MALFORMED_DESCRIPTOR'
  | 'MALFORMED_VERSION'
  | 'UNREADABLE_SCHEMA';

/** The registry was read, and lacks what was asked for. That makes an upload 400, and a query empty. */
export class RegistryFault extends Error {
  constructor(
    readonly reason: FaultReason,
    message: string,
  ) {
    super(message);
  }
}

export function registryUnavailable(remote: string, cause: unknown): Problem {
  return unavailable('REGISTRY_UNAVAILABLE', `The registry ${remote} cannot be read.`, cause);
}
