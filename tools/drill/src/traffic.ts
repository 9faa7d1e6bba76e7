import { createHash, randomBytes, randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { send, type Answer, type Call } from '@waypost/testing';
import { z } from 'zod';
import type { Cluster } from './cluster.js';
import type { Direction, Ledger, Sent } from './ledger.js';

export const PARTNERS = ['north', 'south', 'east', 'west'];
const [PARTNER_API, INTERNAL_API] = ['/api/partner/v4/messages', '/api/internal/v3/messages'];
const TRACKING_API = '/api/internal/v3';
/** For each partner. The application takes as many as all of them together. */
const DOWNLOADS_AT_ONCE = 160;
/** Writers rest while so many listed messages wait for their download. */
const MOST_UNDOWNLOADED = 4000;
const WITHDRAW_ONE_IN = 8;
/** For extensions, and again for copies. */
const KEEP_ONE_IN = 40;
const FAR_OFF = '2099-01-01T00:00:00.000Z';
const RESUMABLE_FROM = 66_000;
const [UPLOADS_API, BINARY] = ['/api/partner/v4/uploads', 'application/octet-stream'];

const page = z.object({
  messages: z.array(z.object({ messageId: z.string(), bpId: z.string().optional(), position: z.string().optional() })),
});
const status = z.object({ messageId: z.string(), status: z.string() });
const changePage = z.object({ changes: z.array(status.extend({ position: z.string() })) });
const statusPage = z.object({
  messages: z.array(status.extend({ expiresAt: z.string().optional() })),
  next: z.string().optional(),
});
const digestOf = (bytes: Buffer): number => createHash('sha256').update(bytes).digest().readUIntBE(0, 6);

function expectStatus(answer: Answer, ...statuses: number[]): void {
  if (!statuses.includes(answer.status)) throw new Error(`A request was refused with ${answer.status}: ${answer.text}`);
}

/** Most fit in the database, one in fifty goes to S3, and one in a thousand does so in several parts. */
function someSize(): number {
  const draw = randomInt(1000);
  return draw === 0
    ? randomInt(6e6, 12e6)
    : draw < 20
      ? randomInt(66_000, 400_000)
      : randomInt(draw < 60 ? 66_000 : 2000);
}

/** Partners and an application that behave as the documentation asks: they retry, and follow their cursors. */
export class Traffic {
  private readonly partnerTokens: Map<string, string>;
  private undownloaded = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly ledger: Ledger,
  ) {
    this.partnerTokens = new Map(PARTNERS.map((bpId) => [bpId, cluster.partnerToken(bpId)]));
  }

  async sendOne(direction: Direction): Promise<void> {
    while (this.undownloaded > MOST_UNDOWNLOADED) await sleep(200);
    const [id, bpId, body] = [randomUUID(), PARTNERS[randomInt(PARTNERS.length)] ?? '', randomBytes(someSize())];
    const sent = this.ledger.open(id, direction, bpId, digestOf(body));
    if (direction === 'inbound' && body.length > RESUMABLE_FROM) await this.uploadInPieces(bpId, id, body);
    else {
      const headers = { 'message-type': 'drill', 'content-type': BINARY };
      const call = { method: 'PUT', query: { topicName: 'drill' }, headers, body };
      expectStatus(await this.call(direction === 'inbound', bpId, `/${id}`, call), 201);
    }
    sent.acknowledged = true;
    const path = direction === 'inbound' ? `${TRACKING_API}/inbound/${id}` : `${TRACKING_API}/outbound/${bpId}/${id}`;
    const post = (action: string, json?: object): Promise<Answer> =>
      this.call(false, bpId, `${path}/${action}`, { method: 'POST', body: JSON.stringify(json) });
    if (randomInt(KEEP_ONE_IN) === 0) {
      expectStatus(await post('extension', { until: FAR_OFF }), 200);
      sent.extended = true;
    }
    if (direction === 'inbound') return;
    if (randomInt(KEEP_ONE_IN) === 0) {
      const messageId = randomUUID();
      const copy = this.ledger.open(messageId, direction, bpId, sent.digest);
      expectStatus(await post('redelivery', { messageId }), 201);
      copy.acknowledged = true;
      this.ledger.counts.copies++;
    }
    // At once, so that it races with the partner's download.
    if (randomInt(WITHDRAW_ONE_IN) === 0) {
      sent.withdrawn = (await post('withdrawal')).status === 200;
      this.ledger.withdrawals[sent.withdrawn ? 'inTime' : 'tooLate']++;
    }
  }

  /** In three pieces, each to any replica. A piece that was stored without an answer gets 409 when it is repeated. */
  private async uploadInPieces(bpId: string, id: string, body: Buffer): Promise<void> {
    const tus = (method: string, path: string, headers: Call['headers'], piece?: Buffer): Promise<Answer> =>
      this.call(true, bpId, path, { method, headers: { ...headers, 'tus-resumable': '1.0.0' }, body: piece });
    const described = { 'message-id': id, 'message-type': 'drill', 'upload-metadata': `filetype ${btoa(BINARY)}` };
    let answer = await tus('POST', UPLOADS_API, { ...described, 'upload-length': body.length });
    expectStatus(answer, 201);
    const location = answer.headers.location ?? '';
    for (let offset = 0; offset < body.length; offset = Number(answer.headers['upload-offset'])) {
      const headers = { 'upload-offset': offset, 'content-type': 'application/offset+octet-stream' };
      answer = await tus('PATCH', location, headers, body.subarray(offset, offset + Math.ceil(body.length / 3)));
      if (answer.text.includes('OFFSET_CONFLICT')) answer = await tus('HEAD', location, {});
      // A POST that got no answer may have replaced this upload since.
      if (answer.status === 404) return this.uploadInPieces(bpId, id, body);
      expectStatus(answer, 200, 204);
    }
    this.ledger.counts.resumableUploads++;
  }

  /** Lists one partner's mailbox, or the feed, without pause, so that it is always at the newest commit. It never ends. */
  async follow(bpId?: string): Promise<never> {
    const lanes = Array.from({ length: DOWNLOADS_AT_ONCE * (bpId ? 1 : PARTNERS.length) }, () => Promise.resolve());
    let query = {};
    for (let count = 0; ;) {
      const { messages } = page.parse(
        (await this.call(bpId !== undefined, bpId, '', { query, headers: { prefer: 'wait=5' } })).json,
      );
      for (const { messageId, position, ...listed } of messages) {
        this.ledger.noteSeen('listed', messageId, bpId ? 'outbound' : 'inbound', bpId ?? listed.bpId ?? '');
        const sent = this.ledger.messages.get(messageId);
        const lane = count++ % lanes.length;
        if (sent) lanes[lane] = this.downloadAfter(lanes[lane], messageId, sent);
        query = bpId ? { lastMessageId: messageId } : { after: position };
      }
    }
  }

  private async downloadAfter(previous: Promise<void> | undefined, id: string, sent: Sent): Promise<void> {
    this.undownloaded++;
    await previous;
    await this.download(id, sent);
    this.undownloaded--;
  }

  async download(id: string, sent: Sent): Promise<void> {
    const answer = await this.call(sent.direction === 'outbound', sent.bpId, `/${id}`, { headers: { accept: '*/*' } });
    sent.refused = answer.status !== 200;
    if (sent.refused) return;
    sent.intact = digestOf(answer.bytes) === sent.digest;
    const outcome = randomInt(10) === 0 ? 'REJECTED' : 'ACKNOWLEDGED';
    const receipt = { method: 'PUT', body: JSON.stringify({ outcome }) };
    if ((await this.call(sent.direction === 'outbound', sent.bpId, `/${id}/receipt`, receipt)).status === 204)
      sent.receipt = outcome;
  }

  /** Reads the feed of status changes, like `follow`. It never ends. */
  async followChanges(direction: Direction): Promise<never> {
    for (let after: string | undefined; ;) {
      const call = { query: { direction, after }, headers: { prefer: 'wait=5' } };
      const { changes } = changePage.parse(
        (await this.call(false, undefined, `${TRACKING_API}/status-changes`, call)).json,
      );
      for (const { messageId, status } of changes) this.ledger.noteChange('changes', messageId, status);
      after = changes.at(-1)?.position ?? after;
    }
  }

  async readFinalStatuses(direction: Direction, after?: string): Promise<void> {
    const call = { query: { size: 5000, after } };
    const { messages, next } = statusPage.parse(
      (await this.call(false, undefined, `${TRACKING_API}/${direction}`, call)).json,
    );
    for (const { messageId, status, expiresAt } of messages)
      Object.assign(this.ledger.messages.get(messageId) ?? {}, {
        finalStatus: status,
        isExtended: expiresAt === FAR_OFF,
      });
    if (next) await this.readFinalStatuses(direction, next);
  }

  /** Tries the replicas at random until one gives an answer that is neither an outage nor a request to wait. */
  private async call(asPartner: boolean, bpId: string | undefined, path: string, call: Call): Promise<Answer> {
    const authorization = asPartner ? this.partnerTokens.get(bpId ?? '') : this.cluster.applicationToken;
    const base = path.startsWith('/api/') ? '' : asPartner ? PARTNER_API : INTERNAL_API;
    while (true) {
      const url = `${this.cluster.urls[randomInt(2)] ?? ''}${base}${path}`;
      const answer = await send(url, { ...call, headers: { ...call.headers, authorization, 'bp-id': bpId } }).catch(
        () => undefined,
      );
      if (answer) this.ledger.noteStatus(answer.status);
      else this.ledger.brokenConnections++;
      if (answer && ((answer.status < 500 && answer.status !== 429) || answer.text.includes('PAYLOAD_MISSING')))
        return answer;
      await sleep(answer ? 200 : 20);
    }
  }
}
