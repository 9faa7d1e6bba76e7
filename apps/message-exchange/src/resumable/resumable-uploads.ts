import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { invalidRequest, Problem } from '@waypost/problems';
import { InboundService } from '../inbound/inbound.service.js';
import { Intake } from '../messages/intake.js';
import { shareOf } from '../messages/memory-share.js';
import { checkedDigests } from '../messages/sha512-check.js';
import { UPLOAD_LIFE_MS, UploadRepository } from '../messages/store/storing/upload.repository.js';
import type { Declaration, ResumableUpload } from '../messages/store/tables/upload.entities.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import { problem } from '../problems.js';
import { joined, Parts } from './parts.js';

const MOST_UNFINISHED = 100;
const MOST_PARTS = 10_000;

/** The last byte counts only once the message is stored. Until then, a client sends it again, and so asks for another try. */
export const offsetOf = ({ finished, received, size }: ResumableUpload): number =>
  finished ? size : Math.min(received, Math.max(size - 1, 0));

/** Whether sending the same bytes again would get the same refusal, or the stored ones cannot be read. */
const isFinal = (error: unknown): error is Problem =>
  error instanceof Problem &&
  ([400, 409, 422].includes(error.status) || ['PAYLOAD_MISSING', 'PAYLOAD_DAMAGED'].includes(error.code));

/**
 * Uploads that go on where a broken connection has left them. The parts are in the payload store and the offset is in
 * the database, so any replica can go on, and none holds a lock. The whole goes through the intake like any upload.
 */
@Injectable()
export class ResumableUploads {
  constructor(
    private readonly store: UploadRepository,
    private readonly inbound: InboundService,
    private readonly intake: Intake,
    private readonly payloads: PayloadsService,
  ) {}

  async create(declaration: Declaration, size: number, sender: Caller): Promise<ResumableUpload> {
    const declared = { size, sha256: declaration.digests['sha-256'] };
    const upload = await this.inbound.expect(declaration.message, declared, () =>
      this.store.create(declaration, size, MOST_UNFINISHED),
    );
    if (!upload)
      throw problem(
        'TOO_MANY_UPLOADS',
        `The limit of ${MOST_UNFINISHED} unfinished uploads is reached. Finish or delete some.`,
      );
    return size === 0 ? this.finish(upload, sender) : upload;
  }

  /** An empty upload that is not finished was never confirmed to its client. */
  async find(bpId: string, id: string): Promise<ResumableUpload> {
    const upload = await this.store.find(bpId, id);
    if (!upload || (upload.size === 0 && !upload.finished)) throw problem('UPLOAD_NOT_FOUND');
    return upload;
  }

  /** `body` holds the bytes from `offset` on. Gives the upload as it is afterwards. */
  async append(
    upload: ResumableUpload,
    offset: number,
    body: AsyncGenerator<Buffer>,
    sender: Caller,
  ): Promise<ResumableUpload> {
    if (offset !== offsetOf(upload))
      throw problem('OFFSET_CONFLICT', `Header upload-offset must be ${offsetOf(upload)}, the offset of the upload.`);
    if (upload.parts >= MOST_PARTS)
      throw invalidRequest(
        `The upload has reached the limit of ${MOST_PARTS} parts. Create it again, and send larger pieces.`,
      );
    const [{ bpId, id }, parts] = [upload, new Parts(body, upload.size)];
    await this.intake.admit({ sender }, { direction: 'inbound', bpId }, async (share) => {
      for (let start = offset; await parts.hasMore();) {
        const part = await this.payloads.store(parts.take(), share, UPLOAD_LIFE_MS);
        if (!(await this.store.addPart(id, start, part))) {
          await this.payloads.discard(part.key);
          // Another request has brought these bytes first, unless the upload is gone.
          await this.find(bpId, id);
        }
        start += part.size;
      }
    });
    if (parts.breakage) throw parts.breakage;
    const grown = await this.find(bpId, id);
    return grown.received === grown.size && !grown.finished ? this.finish(grown, sender) : grown;
  }

  /** A message that is stored stays. */
  async remove(bpId: string, id: string): Promise<void> {
    await this.store.remove((await this.find(bpId, id)).id);
  }

  private async finish(upload: ResumableUpload, sender: Caller): Promise<ResumableUpload> {
    try {
      await this.storeMessage(upload, sender);
    } catch (error) {
      if (!isFinal(error)) throw error;
      await this.store.remove(upload.id, { finished: false });
      // Another request may have finished the upload, and let its parts go.
      if (error.status >= 500) return this.find(upload.bpId, upload.id);
      throw error;
    }
    await this.store.finish(upload.id);
    return { ...upload, finished: true };
  }

  private async storeMessage({ id, bpId, size, declaration }: ResumableUpload, sender: Caller): Promise<void> {
    const [{ message, digests }, parts] = [declaration, await this.store.partsOf(id)];
    if ((parts.at(-1)?.until ?? 0) !== size) throw problem('PAYLOAD_MISSING');
    const bytes = joined(parts, (part) => this.payloads.chunksOf({ ...part, bytes: null }, shareOf(bpId, 'incoming')));
    const chunks = digests['sha-512'] ? checkedDigests(bytes, () => [digests], 'repr-digest') : bytes;
    const declaredSha256 = (): string[] => (digests['sha-256'] ? [digests['sha-256']] : []);
    await this.inbound
      .upload(message, { chunks, sender, declaredSize: size, declaredSha256, asksFirst: false, isStored: true })
      .finally(() => bytes.return(undefined));
  }
}
