import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { CallerKey, type Wait } from '@waypost/concurrency';
import { Intake, type Upload } from '../messages/intake.js';
import { isDeliverable } from '../messages/scan-status.js';
import { LookUpRepository } from '../messages/store/delivery/look-up.repository.js';
import { FEED } from '../messages/store/listing/arrival.repository.js';
import { FeedRepository, type FeedEntry, type FeedQuery } from '../messages/store/listing/feed.repository.js';
import { InboundRepository } from '../messages/store/storing/inbound.repository.js';
import type { InboundMessage, NewMessage } from '../messages/store/tables/message.entities.js';
import { PartnerRules } from '../partners/partner-rules.js';
import { Quotas } from '../partners/quotas.js';
import type { Payload } from '../payloads/payload.js';
import { problem } from '../problems.js';
import { Teams } from '../teams/teams.js';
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
    const { bpId, messageId } = message;
    this.rules.refuseOtherType(message);
    const findTaken = (): Promise<InboundMessage | undefined> =>
      this.lookUps.findInbound(messageId, CallerKey.partner(bpId));
    const checkQuota = (size: number): Promise<void> => this.quotas.check(bpId, size, () => findTaken().then(Boolean));
    const hasQuota = this.rules.quotaOf(bpId) !== undefined;
    if (hasQuota) await checkQuota(upload.declaredSize ?? 0);
    const insert = (payload: Payload): Promise<boolean> => {
      // A long upload may have begun before the suspension.
      this.rules.refuseIfSuspended(bpId);
      if (!hasQuota) return this.messages.insert(message, payload);
      return this.quotas.inTurn(bpId, () =>
        checkQuota(payload.size).then(() => this.messages.insert(message, payload)),
      );
    };
    await this.intake.accept(upload, {
      direction: 'inbound',
      bpId,
      insert,
      findTaken,
      isOwn: (taken) => taken.bpId === bpId,
    });
    this.arrivals.announce(FEED);
  }

  async find(messageId: string, caller: Caller): Promise<InboundMessage> {
    const message = await this.teams.find(caller, 'exchange', () => this.lookUps.findInbound(messageId, caller.key));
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
}
