import { open, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { download, type Mailbox } from '../exchange/download.js';
import { harmlessName } from '../exchange/file-names.js';
import { remove, syncFolder } from '../exchange/files.js';
import { onceFree } from '../exchange/held-files.js';
import { sendReceipt, type Receipt } from '../exchange/receipt.js';
import { PARTNER_API, SENT_API } from '../exchange/routes.js';
import { upload } from '../exchange/upload.js';
import { Client, pathOf } from '../http/client.js';
import { ClientCredentials, fixedToken } from '../http/credentials.js';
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
  private readonly mailbox: Mailbox;
  private readonly stateDir?: string;
  /** Of the latest downloads, for their receipts. */
  private readonly digests = new LRUCache<string, string>({ max: 10_000 });

  constructor({ bpId, credentials: given, retries = 8, onRetry, stateDir, ...connection }: PartnerClientOptions) {
    const credentials =
      'token' in given
        ? fixedToken(given.token)
        : new ClientCredentials({ ...given, keyPassword: connection.keyPassword });
    this.client = new Client({ ...connection, retries }, credentials, onRetry);
    this.bpId = bpId;
    this.mailbox = { api: PARTNER_API, headers: { 'bp-id': bpId } };
    this.stateDir = stateDir;
  }

  /** Resolves once the message is durably stored. A payload above 8 MB goes on from where it broke off. */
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
    const options = { stateDir: this.stateDir };
    if (payload instanceof Uint8Array) return upload(this.client, envelope, payload, options);
    const source = await onceFree(() => open(payload.file));
    return upload(this.client, envelope, source, options).finally(() => source.close());
  }

  /** The messages after the cursor, oldest first. */
  async poll({ waitSeconds, size, unanswered, ...filters }: Poll = {}): Promise<ListedMessage[]> {
    const query = { ...filters, size: size?.toString(), unanswered: unanswered ? 'true' : undefined, details: 'true' };
    const headers = { 'bp-id': this.bpId, prefer: waitSeconds ? `wait=${Math.ceil(waitSeconds)}` : undefined };
    return (await this.client.get(PARTNER_API, { query, headers }, page)).messages;
  }

  /** Writes or replaces `file`, once all is there and has the right digest. The `fileName` is the sender's, with no path. */
  async download(messageId: string, file: string): Promise<{ fileName?: string; sha256: string }> {
    const part = join(dirname(file), `.${harmlessName(messageId)}.part`);
    const { fileName, sha256 } = await download(this.client, this.mailbox, messageId, part).catch(
      async (error: unknown) => {
        await remove(part);
        throw error;
      },
    );
    await onceFree(() => rename(part, file));
    await syncFolder(dirname(file));
    this.digests.set(messageId, sha256);
    return { fileName: fileName && harmlessName(fileName), sha256 };
  }

  /** The receipt confirms the digest of what this client has downloaded. If another process did that, give its `sha256`. */
  acknowledge(messageId: string, { sha256 }: { sha256?: string } = {}): Promise<void> {
    return this.answer(messageId, { outcome: 'ACKNOWLEDGED', sha256 });
  }

  reject(messageId: string, reason?: string, { sha256 }: { sha256?: string } = {}): Promise<void> {
    return this.answer(messageId, { outcome: 'REJECTED', reason, sha256 });
  }

  /** What became of one of this partner's uploads. */
  async statusOfUpload(messageId: string): Promise<UploadStatus> {
    return this.client.get(SENT_API + pathOf(messageId), { headers: { 'bp-id': this.bpId } }, status);
  }

  private answer(messageId: string, { sha256 = this.digests.get(messageId), ...receipt }: Receipt): Promise<void> {
    return sendReceipt(this.client, this.mailbox, messageId, { ...receipt, sha256 });
  }
}
