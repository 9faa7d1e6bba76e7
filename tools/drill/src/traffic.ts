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

const page = z.object({
  messages: z.array(z.object({ messageId: z.string(), bpId: z.string().optional(), position: z.string().optional() })),
});
const status = z.object({ messageId: z.string(), status: z.string() });
const changePage = z.object({ changes: z.array(status.extend({ position: z.string() })) });
const statusPage = z.object({ messages: z.array(status), next: z.string().optional() });
const digestOf = (bytes: Buffer): number => createHash('sha256').update(bytes).digest().readUIntBE(0, 6);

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
    const headers = { 'message-type': 'drill', 'content-type': 'application/octet-stream' };
    const answer = await this.call(direction === 'inbound', bpId, `/${id}`, {
      method: 'PUT',
      query: { topicName: 'drill' },
      headers,
      body,
    });
    if (answer.status !== 201) throw new Error(`A message was refused: ${answer.text}`);
    sent.acknowledged = true;
    // At once, so that it races with the partner's download.
    if (direction === 'outbound' && randomInt(WITHDRAW_ONE_IN) === 0) {
      const withdrawal = await this.call(false, bpId, `${TRACKING_API}/outbound/${bpId}/${id}/withdrawal`, {
        method: 'POST',
      });
      sent.withdrawn = withdrawal.status === 200;
      this.ledger.withdrawals[sent.withdrawn ? 'inTime' : 'tooLate']++;
    }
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
    for (const { messageId, status } of messages)
      Object.assign(this.ledger.messages.get(messageId) ?? {}, { finalStatus: status });
    if (next) await this.readFinalStatuses(direction, next);
  }

  /** Tries the replicas at random until one gives an answer that is neither an outage nor a request to wait. */
  private async call(asPartner: boolean, bpId: string | undefined, path: string, call: Call): Promise<Answer> {
    const authorization = asPartner ? this.partnerTokens.get(bpId ?? '') : this.cluster.applicationToken;
    const base = path.startsWith(TRACKING_API) ? '' : asPartner ? PARTNER_API : INTERNAL_API;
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
