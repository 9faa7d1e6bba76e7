import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure } from '../failure.js';
import { notWaypost, pathOf, type Client } from '../http/client.js';
import { discard, type Request, type Values } from '../http/request.js';
import type { Payload } from './payload.js';
import { UPLOADS_API } from './routes.js';

const TUS_VERSION = '1.0.0';
/** The exchange keeps the bytes of a broken request a moment after the break. */
const SETTLE_MS = 500;
const [LARGEST_PIECE, SMALLEST_PIECE] = [8_000_000, 1_000_000];

export async function offersResumableUploads(client: Client, bpId: string): Promise<boolean> {
  return client.retrying(async () => {
    const also = [400, 401, 403, 404, 405, 501];
    const { response } = await client.open(UPLOADS_API, { method: 'OPTIONS', headers: { 'bp-id': bpId }, also });
    discard(response);
    return String(response.headers['tus-version']).includes(TUS_VERSION);
  });
}

/** The partner's side of one upload by the tus protocol. */
export class ResumableUpload {
  /** How many bytes the exchange is known to have. With all of them, the message is durable. */
  private offset = 0;
  /** A proxy that buffers a request passes on nothing of a broken one. So requests shrink when they get nowhere. */
  private piece = Infinity;

  constructor(
    private readonly client: Client,
    private readonly bpId: string,
    private readonly payload: Payload,
  ) {}

  /** Gives the upload's id. It replaces an unfinished upload of the same message. */
  create(described: Values, metadata: Values): Promise<string> {
    const pairs = Object.entries(metadata).flatMap(([key, value]) =>
      value ? [`${key} ${Buffer.from(value).toString('base64')}`] : [],
    );
    const headers = {
      ...described,
      'upload-length': String(this.payload.size),
      'upload-metadata': pairs.join(','),
      'repr-digest': this.payload.digest,
    };
    return this.client.retrying(() =>
      this.ask(UPLOADS_API, { method: 'POST', headers }, ({ location }) => /[^/]+$/.exec(location ?? '')?.[0]),
    );
  }

  /** Each step forward gets all the retries anew, so a link that keeps breaking still carries the whole payload. */
  async finish(uploadId: string): Promise<void> {
    const path = UPLOADS_API + pathOf(uploadId);
    let inStep = false;
    this.offset = 0;
    while (this.offset < this.payload.size) {
      await this.client.retrying(async () => {
        if (!inStep && (await this.catchUp(path))) return void (inStep = true);
        inStep = false;
        await this.sendPiece(path);
        inStep = true;
      });
    }
  }

  /** Frees the partner's quota at once. If that fails, the upload expires. */
  async giveUp(uploadId: string): Promise<void> {
    await this.ask(UPLOADS_API + pathOf(uploadId), { method: 'DELETE' }, () => true).catch(() => undefined);
  }

  /** Asks for the offset, and tells whether it has grown. */
  private async catchUp(path: string): Promise<boolean> {
    const before = this.offset;
    this.offset = await this.ask(path, { method: 'HEAD' }, (headers) => this.offsetIn(headers));
    return this.offset > before;
  }

  private async sendPiece(path: string): Promise<void> {
    const [start, end] = [this.offset, Math.min(this.offset + this.piece, this.payload.size)];
    const headers = {
      'upload-offset': String(start),
      'content-type': 'application/offset+octet-stream',
      'content-length': String(end - start),
    };
    try {
      const call = { method: 'PATCH', headers, body: () => this.payload.stream(start, end) };
      this.offset = await this.ask(path, call, (answer) => this.offsetIn(answer));
      if (this.offset <= start)
        throw new Failure(EXIT.unavailable, 'NO_PROGRESS', 'The exchange kept none of the bytes');
    } catch (error) {
      if (!(error instanceof Failure) || !(error.exitCode === EXIT.unavailable || error.code === 'OFFSET_CONFLICT'))
        throw error;
      await sleep(SETTLE_MS);
      if (await this.catchUp(path)) return;
      if (!error.http) this.piece = Math.max(Math.min(this.piece / 2, LARGEST_PIECE), SMALLEST_PIECE);
      throw new Failure(EXIT.unavailable, error.code, error.message, error.http);
    }
  }

  private offsetIn({ 'upload-offset': text }: IncomingHttpHeaders): number | undefined {
    return /^\d+$/.test(String(text)) && Number(text) <= this.payload.size ? Number(text) : undefined;
  }

  private async ask<Answer>(
    path: string,
    call: Request,
    read: (headers: IncomingHttpHeaders) => Answer | undefined,
  ): Promise<Answer> {
    const headers = { ...call.headers, 'bp-id': this.bpId, 'tus-resumable': TUS_VERSION };
    const { url, response } = await this.client.open(path, { ...call, headers });
    discard(response);
    const answer = read(response.headers);
    if (answer === undefined) throw notWaypost(url);
    return answer;
  }
}
