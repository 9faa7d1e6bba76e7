import { Inject, Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { CallerKey, CallerLimit, MemoryBudget } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import { inSpan, tracer, type Span } from '@waypost/tracing';
import type { Payload } from '../payloads/payload.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import { problem, tooMany } from '../problems.js';
import type { Settings } from '../settings.js';
import { shareOf, shareOfApplication } from './memory-share.js';
import type { StoredMessage } from './store/tables/message.entities.js';

/** What reading a stored payload for another one holds: the store's two buffers, and copies of three chunks. */
const READ_BYTES = 5 * 512 * 1024;

/** A payload on its way in. */
export interface Upload {
  chunks: AsyncGenerator<Buffer>;
  /** Whether the client holds the payload back until it is told to go on. */
  asksFirst: boolean;
  declaredSize?: number;
  sender: Caller;
  /** Whether the chunks are read from the store, as those of a copy are. */
  isStored?: boolean;
  /** Asked after the last chunk, since it may come in a trailer. */
  declaredSha256: () => string[];
}

/** Where a message is to be stored. */
interface Destination<Taken> {
  direction: 'inbound' | 'outbound';
  bpId: string;
  traceparent?: string;
  insert: (payload: Payload) => Promise<boolean>;
  findTaken: () => Promise<Taken | undefined>;
  /** Whether the sender may repeat the message that has the id, and learn what became of it. */
  isOwn: (taken: Taken) => boolean;
}

/** The way in for both directions: payload first, then the row, and a verdict on an id that is already taken. */
@Injectable()
export class Intake {
  private readonly limit: CallerLimit;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly payloads: PayloadsService,
    private readonly memory: MemoryBudget,
  ) {
    const { maxUploadsPerPartner } = settings.messageexchange.limits;
    this.limit = new CallerLimit(maxUploadsPerPartner, tooMany('TOO_MANY_UPLOADS', 'uploads for one partner'));
  }

  /** Resolves once the message is durable. For a repetition, it gives the message that was stored before. */
  accept<Taken extends StoredMessage>(upload: Upload, destination: Destination<Taken>): Promise<Taken | undefined> {
    return this.admit(
      upload,
      destination,
      async (share) => {
        const payload = await inSpan(
          startStep('receive payload', destination),
          this.payloads.receive(upload.chunks, share),
        );
        await this.checkDigest(payload, upload);
        return (await this.insert(payload, destination)) ? undefined : this.settleTakenId(payload, destination);
      },
      upload.asksFirst ? () => this.refuseIfTaken(destination, { size: upload.declaredSize }) : undefined,
    );
  }

  /** Refuses a payload, before it has come, whose id belongs to another one. Gives whether it is a repetition. */
  async refuseIfTaken<Taken extends StoredMessage>(
    { findTaken, isOwn }: Pick<Destination<Taken>, 'findTaken' | 'isOwn'>,
    declared: { size?: number; sha256?: string },
  ): Promise<boolean> {
    const taken = await findTaken();
    if (taken) refuseConflict(taken, isOwn(taken), declared);
    return taken !== undefined;
  }

  /** Runs `receive` within the partner's limit of uploads and the sender's share of the memory. */
  admit<Result>(
    upload: Pick<Upload, 'sender' | 'declaredSize' | 'isStored'>,
    { direction, bpId }: Pick<Destination<unknown>, 'direction' | 'bpId'>,
    receive: (share: CallerKey) => Promise<Result>,
    checkFirst?: () => Promise<unknown>,
  ): Promise<Result> {
    const { sender, declaredSize, isStored } = upload;
    const partner = shareOf(bpId, direction === 'inbound' ? 'incoming' : 'outgoing');
    const share =
      direction === 'inbound' ? partner : shareOfApplication(sender.key, !this.payloads.fitsInRow(declaredSize));
    return this.limit.run(partner, async () => {
      if (checkFirst) await checkFirst();
      const claim = await this.memory.claim(
        share,
        this.payloads.memoryToReceive(declaredSize) + (isStored ? READ_BYTES : 0),
      );
      try {
        return await receive(share);
      } finally {
        claim.release();
      }
    });
  }

  /** After an outage the commit may still have happened, so only a refusal discards the payload. */
  private async insert(
    payload: Payload,
    destination: Pick<Destination<unknown>, 'insert' | 'traceparent'>,
  ): Promise<boolean> {
    try {
      return await inSpan(startStep('commit message', destination, payload.size), destination.insert(payload));
    } catch (error) {
      if (payload.key && error instanceof Problem && error.status < 500) await this.payloads.discard(payload.key);
      throw error;
    }
  }

  private async checkDigest({ sha256, key }: Payload, { declaredSha256, isStored }: Upload): Promise<void> {
    const header = isStored ? 'repr-digest' : 'content-digest';
    if (declaredSha256().every((digest) => digest === sha256)) return;
    if (key) await this.payloads.discard(key);
    throw problem('DIGEST_MISMATCH', `The sha-256 in header ${header} is not that of the body.`);
  }

  private async settleTakenId<Taken extends StoredMessage>(
    payload: Payload,
    { isOwn, findTaken }: Destination<Taken>,
  ): Promise<Taken> {
    const taken = await findTaken();
    if (payload.key && payload.key !== taken?.key) await this.payloads.discard(payload.key);
    if (!taken) throw problem('UPLOAD_OVERTAKEN');
    refuseConflict(taken, isOwn(taken), payload);
    return taken;
  }
}

function startStep(
  name: string,
  { traceparent }: Pick<Destination<unknown>, 'traceparent'>,
  size?: number,
): Span | undefined {
  if (!traceparent) return undefined;
  return tracer?.start({ name, kind: 'internal', parent: traceparent, attributes: { 'waypost.message.size': size } });
}

/** Another partner or team learns only that the id is taken: not by whom, with what, or whether it has expired. */
function refuseConflict(taken: StoredMessage, own: boolean, { size = taken.size, sha256 = taken.sha256 }): void {
  if (own && (taken.status === 'WITHDRAWN' || taken.erasedAt)) throw problem('MESSAGE_WITHDRAWN');
  if (own && !taken.available) throw problem('MESSAGE_EXPIRED');
  if (!own || size !== taken.size || sha256 !== taken.sha256) throw problem('MESSAGE_CONFLICT');
}
