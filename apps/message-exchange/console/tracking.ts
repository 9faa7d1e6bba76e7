import { jsonOf, pathOf, withQuery, type Query } from '@waypost/console/page';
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

/** Who did what and when. */
export interface Act extends Optional<'subject' | 'name'> {
  action: string;
  at: string;
}

export interface Message
  extends
    MessageKey,
    Record<'messageType' | 'contentType' | 'sha256' | 'storedAt', string>,
    Optional<'expiresAt' | 'downloadedAt' | 'answeredAt' | 'erasedAt' | 'reason' | 'scanStatus' | 'threat'>,
    Optional<'topicName' | 'groupId' | 'partnerTopic' | 'partnerExternalReference' | 'fileName' | 'copyOf'> {
  status: Status;
  size: number;
  scanFailure?: 'ENCRYPTED' | 'OVER_LIMIT' | 'UNREADABLE' | 'NO_VERDICT';
  /** Lists leave out these three. */
  downloadStarted?: boolean;
  digestConfirmed?: boolean;
  events?: Act[];
}

export interface Partner
  extends
    Record<'waiting' | 'overdue' | 'waitingBytes' | 'inboundBytes', number>,
    Optional<'name' | 'contact' | 'oldestWaitingAt' | 'lastPollAt' | 'lastUploadAt'> {
  bpId: string;
  suspended: boolean;
  closed: boolean;
  messageTypes?: string[];
  maxInboundBytes?: number;
}

/** Null removes a value. */
export type PartnerChange = Partial<Record<'suspended' | 'closed', boolean>> & {
  [Field in 'name' | 'contact' | 'messageTypes' | 'maxInboundBytes']?: Partner[Field] | null;
};

export interface Rights extends Record<'mayChange' | 'mayRescan' | 'hasEvidence' | 'isScanning', boolean> {
  rescanRole: string;
}

export interface DailyCounts {
  countedAt: string;
  overdue: number;
  blocked: number;
  unanswered: number;
  rejected: number;
  expired: { count: number; storedFrom: string };
  days: string[];
  counts: { day: string; direction: Direction; status: Status; count: number }[];
}

export interface AuditEntry extends Act, Partial<MessageKey>, Optional<'until' | 'copyId' | 'restoredBy'> {
  bpId: string;
  maxInboundBytes?: number;
  messageTypes?: string[];
}

/** Below the console, and below the API alike. */
export function pathOfMessage({ direction, bpId, messageId }: MessageKey): string {
  return direction === 'inbound' ? pathOf(direction, messageId) : pathOf(direction, bpId, messageId);
}

const API = '/api/internal/v3';
const blobOf = (response: Response): Promise<Blob> => response.blob();

/** The tracking routes. None of them gives a payload. */
export class Tracking {
  private constructor(
    private readonly session: Session,
    readonly rights: Rights,
  ) {}

  /** Only an operator gets an answer. */
  static async open(session: Session): Promise<Tracking> {
    return new Tracking(session, await session.call('/console/data/rights', jsonOf<Rights>));
  }

  search(direction: Direction, query: Query): Promise<{ messages: Message[] } & Optional<'next' | 'searchedUntil'>> {
    return this.call(withQuery(`/${direction}`, query));
  }

  message(key: MessageKey): Promise<Message> {
    return this.call(pathOfMessage(key));
  }

  evidence(key: MessageKey): Promise<Blob> {
    return this.session.call(`${API}${pathOfMessage(key)}/evidence`, blobOf);
  }

  withdraw(key: MessageKey): Promise<unknown> {
    return this.call(`${pathOfMessage(key)}/withdrawal`, 'POST');
  }

  erase(key: MessageKey): Promise<unknown> {
    return this.call(pathOfMessage(key), 'DELETE');
  }

  extend(key: MessageKey, until: string): Promise<unknown> {
    return this.call(`${pathOfMessage(key)}/extension`, 'POST', { until });
  }

  redeliver(key: MessageKey, copyId: string): Promise<unknown> {
    return this.call(`${pathOfMessage(key)}/redelivery`, 'POST', { messageId: copyId });
  }

  rescan({ messageId }: MessageKey): Promise<unknown> {
    return this.session.call(API + pathOf('messages', messageId, 'scan'), blobOf, 'POST');
  }

  /** The closed ones too. */
  async partners(after?: string): Promise<Partner[]> {
    const { partners, next } = await this.call<{ partners: Partner[]; next?: string }>(
      withQuery('/partners', { after, size: '5000', closed: 'true' }),
    );
    return next ? [...partners, ...(await this.partners(next))] : partners;
  }

  partner(bpId: string, change?: PartnerChange): Promise<Partner> {
    return this.call(pathOf('partners', bpId), change && 'PUT', change);
  }

  dailyCounts(days: string): Promise<DailyCounts> {
    return this.call(withQuery('/daily-counts', { days }));
  }

  audit(query: Query): Promise<{ entries: AuditEntry[]; next?: string }> {
    return this.call(withQuery('/audit', { ...query, size: '50' }));
  }

  private call<Body>(path: string, method?: string, json?: object): Promise<Body> {
    return this.session.call(API + path, jsonOf<Body>, method, json);
  }
}
