import { pathOf, withQuery, type Query } from '@waypost/console/page';
import type { Session } from './session.js';

export const DIRECTIONS = ['outbound', 'inbound'] as const;
export type Direction = (typeof DIRECTIONS)[number];
export type Status =
  | 'WAITING'
  | 'OVERDUE'
  | 'BLOCKED'
  | 'DOWNLOADED'
  | 'UNANSWERED'
  | 'ACKNOWLEDGED'
  | 'REJECTED'
  | 'WITHDRAWN'
  | 'EXPIRED'
  | 'UNKNOWN';

export interface MessageKey {
  direction: Direction;
  bpId: string;
  messageId: string;
}

type Optional<Name extends string> = Partial<Record<Name, string>>;

export interface Message
  extends
    MessageKey,
    Record<'messageType' | 'contentType' | 'sha256' | 'storedAt', string>,
    Optional<'expiresAt' | 'downloadedAt' | 'answeredAt' | 'erasedAt' | 'reason' | 'scanStatus' | 'threat'>,
    Optional<'topicName' | 'groupId' | 'partnerTopic' | 'partnerExternalReference'> {
  status: Status;
  size: number;
}

export interface Partner
  extends
    Record<'waiting' | 'overdue' | 'waitingBytes', number>,
    Optional<'oldestWaitingAt' | 'lastPollAt' | 'lastUploadAt'> {
  bpId: string;
  suspended: boolean;
  maxInboundBytes?: number;
}

export interface DailyCounts {
  countedAt: string;
  overdue: number;
  blocked: number;
  expired: { count: number; storedFrom: string };
  days: string[];
  counts: { day: string; direction: Direction; status: Status; count: number }[];
}

export interface AuditEntry extends Partial<MessageKey> {
  at: string;
  action: string;
  subject: string;
  bpId: string;
  maxInboundBytes?: number;
}

/** Below the console, and below the API alike. */
export function pathOfMessage({ direction, bpId, messageId }: MessageKey): string {
  return direction === 'inbound' ? pathOf(direction, messageId) : pathOf(direction, bpId, messageId);
}

/** The tracking routes. None of them gives a payload. */
export class Tracking {
  constructor(private readonly session: Session) {}

  search(direction: Direction, query: Query): Promise<{ messages: Message[]; next?: string }> {
    return this.session.call(withQuery(`/${direction}`, query));
  }

  message(key: MessageKey): Promise<Message> {
    return this.session.call(pathOfMessage(key));
  }

  withdraw(key: MessageKey): Promise<Message> {
    return this.session.call(`${pathOfMessage(key)}/withdrawal`, 'POST');
  }

  erase(key: MessageKey): Promise<Message> {
    return this.session.call(pathOfMessage(key), 'DELETE');
  }

  /** Only an operator gets an answer. */
  async checkRole(): Promise<void> {
    await this.session.call('/audit?size=1');
  }

  async partners(after?: string): Promise<Partner[]> {
    const { partners, next } = await this.session.call<{ partners: Partner[]; next?: string }>(
      withQuery('/partners', { after, size: '5000' }),
    );
    return next ? [...partners, ...(await this.partners(next))] : partners;
  }

  partner(bpId: string, change?: { suspended: boolean } | { maxInboundBytes: number | null }): Promise<Partner> {
    return this.session.call(pathOf('partners', bpId), change && 'PUT', change);
  }

  dailyCounts(days: string): Promise<DailyCounts> {
    return this.session.call(withQuery('/daily-counts', { days }));
  }

  audit(after?: string): Promise<{ entries: AuditEntry[]; next?: string }> {
    return this.session.call(withQuery('/audit', { after, size: '50' }));
  }
}
