import type { Message, Status } from '../tracking.js';

const MEANINGS: Record<Status, string> = {
  WAITING: 'It is stored, and has not been downloaded yet.',
  OVERDUE: 'It has waited for too long, and has still not been downloaded.',
  BLOCKED: 'Its malware scan found a threat, or failed. Nobody can download it.',
  DOWNLOADED: 'Its last byte was sent. There is no receipt.',
  UNANSWERED: 'Its last byte was sent, and the receipt that its type requires has not come in time.',
  ACKNOWLEDGED: 'The receiver has confirmed it.',
  REJECTED: 'The receiver has refused it.',
  WITHDRAWN: 'It was taken back, and will never be delivered.',
  EXPIRED: 'Nobody downloaded it in time.',
  UNKNOWN: 'It was stored before statuses were kept, and may have been delivered.',
};

const SCAN_FAILURES: Record<NonNullable<Message['scanFailure']>, string> = {
  ENCRYPTED: 'it is protected by a password. Ask the partner to send it without one.',
  OVER_LIMIT: "it, or what it unpacks to, is over a limit of the scanner. Raise clamd's limits, and scan it again.",
  UNREADABLE: 'its stored payload is missing or damaged. Restore the payload, and scan it again.',
  NO_VERDICT: "the scanner gave no verdict in five attempts. See clamd's log, and scan it again.",
};

export const isUncollected = ({ status }: Message): boolean => status === 'WAITING' || status === 'OVERDUE';

/** An erasure makes a waiting message `EXPIRED` when it cannot be called withdrawn. */
export function wasCutShort({ status, erasedAt, expiresAt }: Message): boolean {
  return status === 'EXPIRED' && erasedAt === expiresAt;
}

export function meaningOf(message: Message): string {
  const { status, downloadStarted, scanStatus, scanFailure, threat } = message;
  if (wasCutShort(message)) return 'It was erased before a download had finished.';
  if (downloadStarted && (isUncollected(message) || status === 'EXPIRED'))
    return 'A download has begun, and none has finished. The receiver may have some or all of its bytes.';
  if (scanStatus === 'SCAN_PENDING' && !message.erasedAt)
    return 'It waits for its malware scan. Until then nobody can download it.';
  if (status !== 'BLOCKED') return MEANINGS[status];
  if (scanFailure) return `Nobody can download it. Its malware scan failed, because ${SCAN_FAILURES[scanFailure]}`;
  return threat ? `Its malware scan found ${threat}. Nobody can download it.` : MEANINGS.BLOCKED;
}
