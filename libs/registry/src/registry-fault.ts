export type FaultReason =
  | 'REGISTRY_NOT_ALLOWED'
  | 'REVISION_NOT_FOUND'
  | 'DESCRIPTOR_NOT_FOUND'
  | 'AMBIGUOUS_DESCRIPTOR'
  | 'MALFORMED_DESCRIPTOR'
  | 'MALFORMED_VERSION'
  | 'UNREADABLE_SCHEMA';

export interface Place {
  file: string;
  line: number;
}

/** The registry was read, and lacks what was asked for. */
export class RegistryFault extends Error {
  constructor(
    readonly reason: FaultReason,
    message: string,
    readonly at?: Place,
  ) {
    super(message);
  }
}
