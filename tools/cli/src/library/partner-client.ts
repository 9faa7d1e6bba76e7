import { open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { download } from '../exchange/download.js';
import { harmlessName } from '../exchange/file-names.js';
import { syncFolder } from '../exchange/files.js';
import { PARTNER_API, SENT_API } from '../exchange/routes.js';
import { upload } from '../exchange/upload.js';
import { Client, pathOf } from '../http/client.js';
import { clientCredentials, fixedToken } from '../http/credentials.js';
import type {
  ListedMessage,
  NewMessage,
  PartnerClientOptions,
  Poll,
  StoredPayload,
  UploadStatus,
} from './partner-types.js';

const [text, optional] = [z.string(), z.string().optional()];
const common = { messageId: z.guid(), size: z.number(), storedAt: text };
const page = z.object({
  messages: z.array(z.looseObject({ ...common, messageType: text, contentType: text, expiresAt: text })),
});
const status = z.looseObject({ ...common, sha256: text, status: text, reason: optional });

/** A partner's side of the exchange. Each call retries through an outage, and throws a `Failure` if it is refused. */
export class PartnerClient {
  private readonly client: Client;
  private readonly bpId: string;

  constructor({ bpId, credentials: given, retries = 8, onRetry, ...connection }: PartnerClientOptions) {
    const credentials =
      'token' in given
        ? fixedToken(given.token)
        : clientCredentials(given.tokenUrl, given.clientId, given.clientSecret, given.scope);
    this.client = new Client({ ...connection, retries }, credentials, onRetry);
    this.bpId = bpId;
  }

  /** Resolves once the message is durably stored. */
  async upload(message: NewMessage): Promise<StoredPayload> {
    const { messageId, messageType, contentType, fileName, partnerTopic, partnerExternalReference, payload } = message;
    const envelope = {
      bpId: this.bpId,
      messageId,
      messageType,
      contentType,
      fileName,
      partnerTopic,
      partnerExternalReference,
    };
    if (payload instanceof Uint8Array) return upload(this.client, envelope, payload);
    const source = await open(payload.file);
    return upload(this.client, envelope, source).finally(() => source.close());
  }

  /** The messages after the cursor, oldest first. */
  async poll({ waitSeconds, size, ...filters }: Poll = {}): Promise<ListedMessage[]> {
    const query = { ...filters, size: size?.toString(), details: 'true' };
    const headers = { 'bp-id': this.bpId, prefer: waitSeconds ? `wait=${Math.ceil(waitSeconds)}` : undefined };
    return (await this.client.get(PARTNER_API, { query, headers }, page)).messages;
  }

  /** Writes or replaces `file`, once all is there and has the right digest. The `fileName` is the sender's, with no path. */
  async download(messageId: string, file: string): Promise<{ fileName?: string }> {
    const part = join(dirname(file), `.${harmlessName(messageId)}.part`);
    const offered = await download(this.client, PARTNER_API + pathOf(messageId), { 'bp-id': this.bpId }, part).catch(
      async (error: unknown) => {
        await rm(part, { force: true });
        throw error;
      },
    );
    await rename(part, file);
    await syncFolder(dirname(file));
    return { fileName: offered && harmlessName(offered) };
  }

  acknowledge(messageId: string): Promise<void> {
    return this.answer(messageId, { outcome: 'ACKNOWLEDGED' });
  }

  reject(messageId: string, reason?: string): Promise<void> {
    return this.answer(messageId, { outcome: 'REJECTED', reason });
  }

  /** What became of one of this partner's uploads. */
  async statusOfUpload(messageId: string): Promise<UploadStatus> {
    return this.client.get(SENT_API + pathOf(messageId), { headers: { 'bp-id': this.bpId } }, status);
  }

  private async answer(messageId: string, receipt: object): Promise<void> {
    const headers = { 'bp-id': this.bpId, 'content-type': 'application/json' };
    await this.client.put(PARTNER_API + pathOf(messageId, 'receipt'), { headers, body: JSON.stringify(receipt) }, 204);
  }
}
