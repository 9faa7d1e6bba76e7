import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { CallerKey, type Wait } from '@waypost/concurrency';
import { Intake, type Upload } from '../messages/intake.js';
import { isDeliverable } from '../messages/scan-status.js';
import { LookUpRepository } from '../messages/store/delivery/look-up.repository.js';
import { FEED } from '../messages/store/listing/arrival.repository.js';
import { FeedRepository, type FeedEntry, type FeedQuery } from '../messages/store/listing/feed.repository.js';
import { InboundRepository } from '../messages/store/storing/inbound.repository.js';
import type { Addressed } from '../messages/store/tables/directions.js';
import type { InboundMessage, NewMessage } from '../messages/store/tables/message.entities.js';
import { PartnerRules } from '../partners/partner-rules.js';
import { Quotas } from '../partners/quotas.js';
import type { Payload } from '../payloads/payload.js';
import { problem } from '../problems.js';
import { Teams, type Purpose } from '../teams/teams.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { FeedReader } from '../waiting/feed-reader.js';

type FeedRequest = Omit<FeedQuery, 'after' | 'types'> & { after?: string; messageType?: string };

/** Messages from partners to internal applications. */
@Injectable()
export class InboundService {
  constructor(
    private readonly intake: Intake,
    private readonly messages: InboundRepository,
    private readonly lookUps: LookUpRepository,
    private readonly feed: FeedRepository,
    private readonly arrivals: ArrivalNotifier,
    private readonly reader: FeedReader,
    private readonly rules: PartnerRules,
    private readonly quotas: Quotas,
    private readonly teams: Teams,
  ) {}

  async upload(message: NewMessage, upload: Upload): Promise<void> {
    const [{ bpId, traceparent }, isReserved] = [message, upload.isStored ?? false];
    this.rules.refuseOtherType(message);
    if (this.hasQuota(bpId)) await this.checkQuota(message, upload.declaredSize ?? 0, isReserved);
    const insert = (payload: Payload): Promise<boolean> => {
      // A long upload may have begun before the suspension.
      this.rules.refuseIfSuspended(bpId);
      return this.withinQuota(message, payload.size, isReserved, () => this.messages.insert(message, payload));
    };
    await this.intake.accept(upload, { direction: 'inbound', bpId, traceparent, insert, ...this.idOf(message) });
    this.arrivals.announce(FEED);
  }

  /** Refuses what `upload` would refuse before the payload has come, and else runs `reserve`. */
  async expect<Result>(
    message: NewMessage,
    declared: { size: number; sha256?: string },
    reserve: () => Promise<Result>,
  ): Promise<Result> {
    this.rules.refuseOtherType(message);
    await this.intake.refuseIfTaken(this.idOf(message), declared);
    return this.withinQuota(message, declared.size, false, reserve);
  }

  async find(messageId: string, caller: Caller, purpose: Purpose = 'exchange'): Promise<InboundMessage> {
    const message = await this.teams.find(caller, purpose, () => this.lookUps.findInbound(messageId, caller.key));
    if (!message?.available) throw problem('MESSAGE_NOT_FOUND');
    return message;
  }

  unlessBlocked(message: InboundMessage): InboundMessage {
    if (!isDeliverable(message.scanStatus)) throw problem(message.scanStatus);
    return message;
  }

  readFeed({ messageType, ...query }: FeedRequest, caller: Caller, wait?: Wait): Promise<FeedEntry[]> {
    const types = this.teams.typesAmong(messageType, caller, 'exchange');
    return this.reader.read('feed', query.after, caller.key, wait, (after) =>
      this.feed.list({ ...query, types, after }),
    );
  }

  private idOf({ bpId, messageId }: Addressed): {
    findTaken: () => Promise<InboundMessage | undefined>;
    isOwn: (taken: InboundMessage) => boolean;
  } {
    return {
      findTaken: () => this.lookUps.findInbound(messageId, CallerKey.partner(bpId)),
      isOwn: (taken) => taken.bpId === bpId,
    };
  }

  private hasQuota(bpId: string): boolean {
    return this.rules.quotaOf(bpId) !== undefined;
  }

  private checkQuota(message: Addressed, size: number, isReserved: boolean): Promise<void> {
    return this.quotas.check(message, size, isReserved, () => this.idOf(message).findTaken().then(Boolean));
  }

  private withinQuota<Result>(
    message: Addressed,
    size: number,
    isReserved: boolean,
    store: () => Promise<Result>,
  ): Promise<Result> {
    if (!this.hasQuota(message.bpId)) return store();
    return this.quotas.inTurn(message.bpId, () => this.checkQuota(message, size, isReserved).then(store));
  }
}
