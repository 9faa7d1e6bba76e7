import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  PutObjectCommand,
  S3Client,
  UploadPartCommand,
  type CompletedPart,
} from '@aws-sdk/client-s3';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { storeProblem, type ByteRange, type ChunkSink, type PayloadStore } from './payload-store.js';
import type { S3Settings } from './s3-settings.js';

/** The smallest part that S3 takes. */
const PART_BYTES = 5 * 1024 * 1024;
const ATTEMPTS = 2;

export class S3Store implements PayloadStore {
  readonly bufferBytes = { write: PART_BYTES, read: 0 };
  private readonly client: S3Client;

  constructor(private readonly settings: S3Settings) {
    const { endpoint, region, forcePathStyle, accessKeyId, secretAccessKey, timeout } = settings;
    // A slow download keeps its socket, so a pool of limited size would let slow partners starve the others.
    const agent = { keepAlive: true, maxSockets: Infinity };
    this.client = new S3Client({
      endpoint,
      region: [region, process.env.AWS_REGION, process.env.AWS_DEFAULT_REGION].find(Boolean) ?? 'us-east-1',
      forcePathStyle: forcePathStyle ?? endpoint !== undefined,
      credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined,
      maxAttempts: ATTEMPTS,
      // Each part carries its MD5, which every S3 knows. The SDK's own checksums are refused by many.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: {
        connectionTimeout: timeout,
        requestTimeout: timeout,
        throwOnRequestTimeout: true,
        httpAgent: agent,
        httpsAgent: agent,
      },
    });
  }

  async write(name: string, chunks: AsyncIterable<Buffer>): Promise<void> {
    const object = this.locate(name);
    const done: CompletedPart[] = [];
    let UploadId: string | undefined;
    for await (const { Body, last } of partsOf(chunks)) {
      // Hashing a part, here and for the request's signature, holds the event loop for some milliseconds.
      await takeTurn(CallerKey.task('S3'));
      // A bucket with Object Lock takes no content without a checksum.
      const content = { ...object, Body, ContentMD5: createHash('md5').update(Body).digest('base64') };
      if (last && done.length === 0) {
        await this.inTime((limit) => this.client.send(new PutObjectCommand(content), limit));
        return;
      }
      UploadId ??= (await this.inTime((limit) => this.client.send(new CreateMultipartUploadCommand(object), limit)))
        .UploadId;
      const PartNumber = done.length + 1;
      const { ETag } = await this.inTime((limit) =>
        this.client.send(new UploadPartCommand({ ...content, UploadId, PartNumber }), limit),
      );
      done.push({ PartNumber, ETag });
    }
    await this.inTime((limit) =>
      this.client.send(
        new CompleteMultipartUploadCommand({ ...object, UploadId, MultipartUpload: { Parts: done } }),
        limit,
      ),
    );
  }

  async read(name: string, { start, end }: ByteRange, sink: ChunkSink): Promise<void> {
    const request = new GetObjectCommand({ ...this.locate(name), Range: `bytes=${start}-${end}` });
    const { Body: body, ContentLength: length } = await this.inTime((limit) => this.client.send(request, limit));
    if (!(body instanceof Readable))
      throw storeProblem('STORAGE_UNAVAILABLE', new Error('S3 answered without a body.'));
    try {
      if (length !== end + 1 - start)
        throw storeProblem('PAYLOAD_MISSING', new Error(`The object ${name} is shorter than its message.`));
      const chunks = body[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
      for (let chunk = await this.next(chunks, body); chunk; chunk = await this.next(chunks, body)) await sink(chunk);
    } finally {
      body.destroy();
    }
  }

  async remove(name: string): Promise<void> {
    const object = this.locate(name);
    const { Uploads = [] } = await this.inTime((limit) =>
      this.client.send(new ListMultipartUploadsCommand({ Bucket: object.Bucket, Prefix: object.Key }), limit),
    );
    for (const { UploadId } of Uploads.filter(({ Key }) => Key === object.Key)) {
      await this.inTime((limit) => this.client.send(new AbortMultipartUploadCommand({ ...object, UploadId }), limit));
    }
    await this.inTime((limit) => this.client.send(new DeleteObjectCommand(object), limit));
  }

  /** The SDK's own limit ends with the headers of an answer, and it would wait for the rest for ever. */
  private inTime<Result>(send: (limit: { abortSignal: AbortSignal }) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), (ATTEMPTS + 1) * this.settings.timeout);
    return onS3(send({ abortSignal: controller.signal })).finally(() => clearTimeout(timer));
  }

  /** The clock runs only while S3 is waited for, so that a slow reader is not taken for a stalled store. */
  private async next(chunks: AsyncIterator<Buffer>, body: Readable): Promise<Buffer | undefined> {
    const timer = setTimeout(() => body.destroy(new Error('S3 stopped sending.')), this.settings.timeout);
    const result = await onS3(chunks.next()).finally(() => clearTimeout(timer));
    return result.done ? undefined : result.value;
  }

  private locate(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.settings.bucket, Key: `${this.settings.prefix}${name}` };
  }
}

/** Every part is the same buffer, filled again. The SDK's own uploader allocates each anew, at several times the memory. */
async function* partsOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<{ Body: Buffer; last: boolean }> {
  const part = Buffer.allocUnsafeSlow(PART_BYTES);
  let size = 0;
  for await (const chunk of chunks) {
    for (let copied = 0; copied < chunk.length;) {
      if (size === PART_BYTES) {
        yield { Body: part, last: false };
        size = 0;
      }
      const count = chunk.copy(part, size, copied);
      copied += count;
      size += count;
    }
  }
  yield { Body: part.subarray(0, size), last: true };
}

function onS3<Result>(operation: Promise<Result>): Promise<Result> {
  return operation.catch((error: unknown) => {
    const name = error instanceof Error ? error.name : '';
    if (name === 'NoSuchKey' || name === 'InvalidRange') throw storeProblem('PAYLOAD_MISSING', error);
    throw storeProblem(/StorageFull|QuotaExceeded/.test(name) ? 'STORAGE_FULL' : 'STORAGE_UNAVAILABLE', error);
  });
}
