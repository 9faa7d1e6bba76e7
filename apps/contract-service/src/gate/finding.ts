import { sha256 } from '../contracts/stored-forms.js';
import type { Comparisons } from './comparisons.js';
import type { Pairing } from './conflicts.js';
import type { ContractWithSchema } from './interaction.js';
import type { Applicant, Situation } from './situation.js';
import type { Conflict, FindingCode } from './verdict.js';

/** One thing that is wrong, or that the check cannot vouch for. */
export interface Finding extends Partial<Pairing> {
  code: FindingCode;
  message: string;
  /** Of an `INCOMPATIBLE`. */
  conflict?: Conflict;
}

export interface Question {
  applicant: Applicant;
  situation: Situation;
  comparisons: Comparisons;
}

/**
 * Equal for findings about the same two contracts, whichever version of the applicant's app has them. So a hotfix has
 * the keys of the deployed version, while a counterpart's next version gives new ones.
 */
export function keyOf({ code, message, source, target }: Finding): string {
  if (!source || !target) return sha256(JSON.stringify([code, message]));
  const counterpartVersion = target.appName === source.appName ? null : target.appVersion;
  return sha256(JSON.stringify([code, traitsOf(source), traitsOf(target), counterpartVersion]));
}

export function traitsOf(contract: ContractWithSchema): unknown[] {
  const { appName, role, topic, typeKey, messageTypeVersion, schemaHash, valueHash, keyHash } = contract;
  return [appName, role, topic, typeKey, messageTypeVersion, valueHash ?? schemaHash, keyHash];
}
