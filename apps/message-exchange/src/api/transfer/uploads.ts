import { Inject, Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import { bodyTooLarge, readBody, refuseContentEncoding, type BodyLimits } from '@waypost/http';
import { invalidRequest } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import type { Upload } from '../../messages/intake.js';
import { checkedDigests } from '../../messages/sha512-check.js';
import type { Digests } from '../../payloads/payload.js';
import { problem } from '../../problems.js';
import type { Settings } from '../../settings.js';
import { announcesDigest, declaredDigests } from './content-digest.js';

/** Turns the body of a PUT into an upload, refusing all that can be refused before the body is read. */
@Injectable()
export class Uploads {
  private readonly limits: BodyLimits;
  readonly mediaTypes: string[];
  readonly maxBytes: number;

  constructor(@Inject(SETTINGS) { limits, messageexchange }: Settings) {
    this.maxBytes = messageexchange.api.maxRequestBodySizeInBytes;
    this.limits = {
      maxBytes: this.maxBytes,
      idleMs: limits.bodyIdleTimeout,
      totalMs: messageexchange.limits.maxUploadTime,
    };
    this.mediaTypes = messageexchange.api.mediaTypes;
  }

  read(request: Request, digests?: Digests): Upload {
    const { headers } = request;
    refuseAlteredBody(request);
    const declaredSize = headers['content-length'] === undefined ? undefined : Number(headers['content-length']);
    if ((declaredSize ?? 0) > this.maxBytes) throw bodyTooLarge(this.maxBytes);
    const body = readBody(request, this.limits);
    const declared = (): Digests[] => declaredDigests(request, digests);
    return {
      chunks: digests?.['sha-512'] || announcesDigest(request) ? checkedDigests(body, declared) : body,
      asksFirst: headers.expect !== undefined,
      declaredSize,
      sender: callerOf(request),
      declaredSha256: () => declared().flatMap((digest) => digest['sha-256'] ?? []),
    };
  }

  /** The body of a request that goes on with a resumable upload. */
  readPiece(request: Request, maxBytes: number): AsyncGenerator<Buffer> {
    refuseAlteredBody(request);
    return readBody(request, { ...this.limits, maxBytes });
  }
}

/** Stored content never changes, so a body that is encoded, partial or of unknown length must not pass for the payload. */
function refuseAlteredBody(request: Request): void {
  const {
    'content-range': range,
    'content-length': length,
    'transfer-encoding': transfer = 'chunked',
  } = request.headers;
  refuseContentEncoding(request);
  if (transfer.toLowerCase() !== 'chunked')
    throw invalidRequest('Header transfer-encoding must be chunked, or left out.');
  if (range !== undefined) throw invalidRequest('Header content-range is not allowed: a payload is sent whole.');
  if (request.httpVersion === '1.0' && length === undefined) throw problem('LENGTH_REQUIRED');
}
