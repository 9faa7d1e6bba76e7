import type { AppVersion } from '../names.js';
import type { Contract, ContractWithSchema } from './interaction.js';

export interface Waiver {
  /** The keys of the findings that it covers. */
  findings: string[];
  reason: string;
  username: string;
  expiresAt: Date;
}

/** A version that is asked about. */
export interface Applicant<Known extends Contract = ContractWithSchema> extends AppVersion {
  /** Undefined if this version has no upload. */
  own?: Known[];
  appHasUploads: boolean;
  /** For an app without uploads, one with uploads whose name differs only in letter case. */
  twin?: string;
  waiver?: Waiver;
}

/** A retired version ran, or may have run, so lately that its messages may still be on their topics. */
export const STANDINGS = ['deployed', 'reserved', 'retired'] as const;

export interface Standing {
  standing: (typeof STANDINGS)[number];
  /**
   * How the version comes to have this contract.
   * - `uploaded`: its upload has it, and had it when the version was deployed or reserved.
   * - `added`: only a later upload has it, so the running version may lack it.
   * - `replaced`: the version had it then, and a later upload took it away.
   * - `presumed`: the version has no upload, so this is only what it probably has.
   */
  basis: 'uploaded' | 'added' | 'replaced' | 'presumed';
}

export type StandingContract = ContractWithSchema & Standing;

/** All that the gate needs to know of an environment. */
export interface Situation<Known extends Contract = ContractWithSchema> {
  environment: string;
  wasEverDeployedTo: boolean;
  /** Of the message types that the applicants use, or that their deployed versions use. */
  contracts: (Known & Standing)[];
  reservations: AppVersion[];
}

export function isSameVersion(one: AppVersion, other: AppVersion): boolean {
  return one.appName === other.appName && one.appVersion === other.appVersion;
}

export function isInUpload({ basis }: Standing): boolean {
  return basis === 'uploaded' || basis === 'added';
}

/** Whether a deployed version had the contract when it was deployed. */
export function isRunning({ standing, basis }: Standing): boolean {
  return standing === 'deployed' && (basis === 'uploaded' || basis === 'replaced');
}

/** A consumer that no longer runs leaves nothing behind. */
export function stillCounts({ standing, role }: Contract & Standing): boolean {
  return standing !== 'retired' || role === 'PRODUCER';
}
