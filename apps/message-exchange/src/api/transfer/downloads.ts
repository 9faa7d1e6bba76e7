import type { OutgoingHttpHeaders } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import { CallerKey, CallerLimit, MemoryBudget, type Claim } from '@waypost/concurrency';
import { streamBody, toHeaderValue } from '@waypost/http';
import { Problem } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import type { Response } from 'express';
import parseRange from 'range-parser';
import { bareMediaType } from '../../messages/media-type.js';
import { shareOf, shareOfApplication } from '../../messages/memory-share.js';
import type { Direction } from '../../messages/store/tables/directions.js';
import type { StoredMessage } from '../../messages/store/tables/message.entities.js';
import type { ByteRange } from '../../payloads/payload-store.js';
import { wholeOf } from '../../payloads/payload.js';
import { PayloadsService } from '../../payloads/payloads.service.js';
import { problem, tooMany } from '../../problems.js';
import type { Settings } from '../../settings.js';
import { DamageCheck } from '../../tracking/damage-check.js';
import { Deliveries } from '../../tracking/deliveries.js';
import { RunningDownloads } from '../../tracking/running-downloads.js';
import { dispositionOf } from './file-names.js';
import { accepts } from './media-types.js';

interface DownloadInput {
  /** Only a partner's request has it, and so only one for an outbound message. */
  'bp-id'?: string;
  accept: string;
  range?: string;
  'if-range'?: string;
  'if-none-match'?: string;
}

interface Download {
  message: StoredMessage;
  bpId?: string;
  range: ByteRange;
  mayComplete: boolean;
  writeHead: () => void;
}

const SUFFIX = /^bytes=-(\d+)$/i;

/** A payload is somebody else's content: no browser may run it as a page of this origin, and no cache may keep it. */
const NO_RENDER_NO_CACHE = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cache-control': 'no-store',
};

/** Answers with a payload, or a range of it. */
@Injectable()
export class Downloads {
  private readonly limit: CallerLimit;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly payloads: PayloadsService,
    private readonly deliveries: Deliveries,
    private readonly running: RunningDownloads,
    private readonly damage: DamageCheck,
    private readonly memory: MemoryBudget,
  ) {
    const { maxDownloadsPerPartner } = settings.messageexchange.limits;
    this.limit = new CallerLimit(maxDownloadsPerPartner, tooMany('TOO_MANY_DOWNLOADS', 'large downloads'));
  }

  async send(
    message: StoredMessage,
    input: DownloadInput,
    response: Response,
    own: OutgoingHttpHeaders = {},
  ): Promise<void> {
    if (!accepts(input.accept, message.contentType)) throw notAcceptable(message, 'header accept does not allow it');
    const etag = `"${message.sha256}"`;
    const known = input['if-none-match']?.split(',').map((tag) => tag.trim().replace(/^W\//, '')) ?? [];
    if (known.includes(etag) || known.includes('*')) {
      response.writeHead(304, { ...own, etag }).end();
      return;
    }

    const part = (input['if-range'] ?? etag) === etag ? rangeOf(input.range, message.size) : undefined;
    const range = part ?? wholeOf(message);
    const writeHead = (): void => {
      response.writeHead(part ? 206 : 200, {
        ...own,
        ...NO_RENDER_NO_CACHE,
        ...(part && { 'content-range': `bytes ${part.start}-${part.end}/${message.size}` }),
        'content-disposition': dispositionOf(message),
        'content-type': toHeaderValue(message.contentType),
        'content-length': range.end + 1 - range.start,
        'accept-ranges': 'bytes',
        'repr-digest': `sha-256=:${Buffer.from(message.sha256, 'hex').toString('base64')}:`,
        etag,
      });
    };
    if (response.req.method === 'HEAD') {
      writeHead();
      response.end();
      return;
    }
    const bpId = input['bp-id'];
    // The last few bytes are what a viewer reads to learn a file's structure, not the rest of a broken download.
    const mayComplete = range.start === 0 || !SUFFIX.test(input.range ?? '');
    const stream = (): Promise<void> => this.stream({ message, bpId, range, mayComplete, writeHead }, response);
    await (bpId !== undefined && message.key !== null ? this.limit.run(CallerKey.partner(bpId), stream) : stream());
  }

  private async stream(download: Download, response: Response): Promise<void> {
    const { message, bpId } = download;
    const direction = bpId === undefined ? 'inbound' : 'outbound';
    const share =
      bpId === undefined
        ? shareOfApplication(callerOf(response.req).key, message.key !== null)
        : shareOf(bpId, 'outgoing');
    // A reset also drops what the operating system has not sent yet.
    const breakOff = (): unknown => response.req.socket.resetAndDestroy();
    let claim: Claim | undefined;
    try {
      claim = await this.memory.claim(share, this.payloads.memoryToRead(message));
      await this.damage.guard(direction, message, share, () =>
        this.running.during(direction, { message, breakOff }, () =>
          this.transfer(direction, download, share, response),
        ),
      );
    } catch (error) {
      // A client of `next` learns which message it is waiting for.
      if (!response.headersSent && !isWithdrawn(error)) response.setHeader('message-id', message.messageId);
      throw error;
    } finally {
      claim?.release();
    }
  }

  /** The head waits for the first chunk, so that a store that is down can still be answered with 503. */
  private async transfer(
    direction: Direction,
    download: Download,
    share: CallerKey,
    response: Response,
  ): Promise<void> {
    const { message, range, mayComplete, writeHead } = download;
    const { bodyIdleTimeout } = this.settings.limits;
    const started = await this.deliveries.startDownload(direction, message, range);
    const completes = started.completes && mayComplete;
    let [offset, offeredAt] = [range.start, performance.now()];
    response.locals.messageId = message.messageId;
    try {
      await streamBody(response, bodyIdleTimeout, (write) =>
        this.payloads.read(message, range, share, async (chunk) => {
          const isLast = offset + chunk.length > range.end;
          // A resumed download has not passed the first bytes, so they are read once more before it counts as whole.
          if (isLast && completes && range.start > 0) await this.payloads.verify(message, share);
          if (!response.headersSent) writeHead();
          [offset, offeredAt] = [offset + chunk.length, performance.now()];
          await write(chunk);
          if (!isLast) return;
          if (completes) this.deliveries.finishDownload(direction, message, callerOf(response.req));
          // A client that has all may hang up before the store is closed, and would count as having left early.
          response.end();
        }),
      );
    } finally {
      // After a long silence, the client may already have resumed elsewhere and got much further.
      if (!response.writableEnded && performance.now() - offeredAt < bodyIdleTimeout) await started.breakOffAt(offset);
    }
  }
}

/** Whether a message that was found has gone before its first byte. */
export function isWithdrawn(error: unknown): boolean {
  return error instanceof Problem && error.code === 'MESSAGE_NOT_FOUND';
}

/** It names the message, so that a client of `next` can step past it. */
export function notAcceptable({ messageId, contentType }: StoredMessage, why: string): Problem {
  const detail = `The message is ${bareMediaType(contentType)}, and ${why}.`;
  return problem('NOT_ACCEPTABLE', detail, { headers: { 'message-id': messageId } });
}

/** A malformed header, another unit or several ranges get the whole payload, as HTTP allows. */
function rangeOf(header: string | undefined, size: number): ByteRange | undefined {
  const suffix = SUFFIX.exec(header ?? '')?.[1];
  if (suffix !== undefined && size > 0 && Number(suffix) > size) return { start: 0, end: size - 1 };
  if (header === undefined || !/^bytes=(\d+-\d*|-\d+)$/i.test(header)) return undefined;
  const ranges = parseRange(size, header);
  if (typeof ranges !== 'number') return ranges[0];
  const detail = `Header range is outside the payload's ${size} bytes.`;
  throw problem('RANGE_NOT_SATISFIABLE', detail, { headers: { 'content-range': `bytes */${size}` } });
}
