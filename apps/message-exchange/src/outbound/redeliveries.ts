import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { AuditRepository } from '../audit/audit.repository.js';
import { Intake } from '../messages/intake.js';
import { LookUpRepository } from '../messages/store/delivery/look-up.repository.js';
import { OutboundRepository } from '../messages/store/storing/outbound.repository.js';
import type { Actor, Addressed } from '../messages/store/tables/directions.js';
import type { NewOutboundMessage, OutboundMessage } from '../messages/store/tables/message.entities.js';
import { PartnerRules } from '../partners/partner-rules.js';
import type { Payload } from '../payloads/payload.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import { problem } from '../problems.js';
import { DamageCheck } from '../tracking/damage-check.js';
import { Statuses } from '../tracking/statuses.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';

/** Publishes a message again, as a copy with a payload of its own, so that the copy outlives its original. */
@Injectable()
export class Redeliveries {
  constructor(
    private readonly statuses: Statuses,
    private readonly lookUps: LookUpRepository,
    private readonly messages: OutboundRepository,
    private readonly intake: Intake,
    private readonly payloads: PayloadsService,
    private readonly damage: DamageCheck,
    private readonly rules: PartnerRules,
    private readonly arrivals: ArrivalNotifier,
    private readonly audit: AuditRepository,
  ) {}

  /** It can be repeated, also once the original is gone. */
  async redeliver(key: Addressed, copyId: string, caller: Caller): Promise<void> {
    const { bpId, messageId } = await this.statuses.find({ ...key, direction: 'outbound' }, caller, 'change');
    const findTaken = (): Promise<OutboundMessage | undefined> =>
      this.lookUps.findOutbound({ bpId, messageId: copyId }, caller.key);
    const isOwn = (taken: OutboundMessage): boolean => taken.copyOf === messageId;
    if (!(await this.intake.refuseIfTaken({ findTaken, isOwn }, {}))) {
      this.rules.refuseIfClosed(bpId);
      const original = await this.available(key, caller);
      const insert = async (payload: Payload): Promise<boolean> => {
        // The original may have been erased while its payload was copied.
        await this.available(key, caller);
        return this.messages.insert(copyOf(original, copyId, caller), payload);
      };
      const chunks = this.payloads.chunksOf(original, caller.key);
      const upload = {
        chunks,
        sender: caller,
        declaredSize: original.size,
        asksFirst: false,
        isStored: true,
        declaredSha256: () => [],
      };
      await this.damage
        .guard('outbound', original, caller.key, () =>
          this.intake.accept(upload, { direction: 'outbound', bpId, insert, findTaken, isOwn }),
        )
        .finally(() => chunks.return(undefined));
    }
    this.arrivals.announce(bpId);
    // A crash may have come between the copy and its entry, and then the repetition writes it.
    await this.audit.add({
      action: 'REDELIVERED',
      subject: caller.subject,
      name: caller.name,
      direction: 'outbound',
      bpId,
      messageId,
      copyId,
    });
  }

  private async available(key: Addressed, caller: Caller): Promise<OutboundMessage> {
    const message = await this.lookUps.findOutbound(key, caller.key);
    if (!message?.available) throw problem('PAYLOAD_GONE');
    return message;
  }
}

function copyOf(original: OutboundMessage, messageId: string, { subject, name }: Actor): NewOutboundMessage {
  const { bpId, messageType, contentType, topicName } = original;
  return {
    bpId,
    messageId,
    messageType,
    contentType,
    topicName,
    groupId: original.groupId ?? undefined,
    partnerTopic: original.partnerTopic ?? undefined,
    partnerExternalReference: original.partnerExternalReference ?? undefined,
    metadata: original.metadata ?? undefined,
    fileName: original.fileName ?? undefined,
    traceparent: undefined,
    storedBy: subject,
    storedByName: name,
    copyOf: original.messageId,
  };
}
