import type { ScanStatus } from '@waypost/kafka';

export function isDeliverable(status: ScanStatus): status is 'NOT_SCANNED' | 'NO_THREATS_FOUND' {
  return status === 'NOT_SCANNED' || status === 'NO_THREATS_FOUND';
}

/** Why a scan failed: a password, a limit of the scanner, a damaged or missing payload, or five attempts without a verdict. */
export const SCAN_FAILURES = ['ENCRYPTED', 'OVER_LIMIT', 'UNREADABLE', 'NO_VERDICT'] as const;
export type ScanFailure = (typeof SCAN_FAILURES)[number];

export interface ScanVerdict {
  status: ScanStatus;
  /** clamd's name for what it found. */
  threat?: string;
  failure?: ScanFailure;
}
