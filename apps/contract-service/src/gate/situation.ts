import type { Contract } from './interaction.js';

export interface AppVersion {
  appName: string;
  appVersion: string;
}

/** A version that is asked about. */
export interface Applicant<Known extends Contract = Contract> extends AppVersion {
  /** Undefined if this version has no upload. */
  own?: Known[];
  appHasUploads: boolean;
  /** For an app without uploads, one with uploads whose name differs only in letter case. */
  twin?: string;
}

/** A retired version was replaced or undeployed so lately that its messages may still be on their topics. */
export interface Standing {
  standing: 'deployed' | 'reserved' | 'retired';
  /** Whether its version has no upload, so that this is only what it probably has. */
  presumed: boolean;
}

/** All that the gate needs to know of an environment. */
export interface Situation<Known extends Contract = Contract> {
  environment: string;
  wasEverDeployedTo: boolean;
  /** Of the message types that the applicants use, or that their deployed versions use. */
  contracts: (Known & Standing)[];
  reservations: AppVersion[];
}

export function isSameVersion(one: AppVersion, other: AppVersion): boolean {
  return one.appName === other.appName && one.appVersion === other.appVersion;
}
