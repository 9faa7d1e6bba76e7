import { hash, randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { log, SETTINGS } from '@waypost/service';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { prefixed, pulled } from './chunks.js';
import { FileStore } from './file-store.js';
import { LoosePayloadRepository } from './loose-payload.repository.js';
import { PacedDigest } from './paced-digest.js';
import { storeProblem, type ByteRange, type ChunkSink, type PayloadStore } from './payload-store.js';
import { wholeOf, type Payload } from './payload.js';

/** Added to the longest upload, for the sync and the commit that follow it. */
const ORPHAN_MARGIN_MS = 3_600_000;
const SWEEP_BATCH = 100;
const REMOVALS_AT_ONCE = 4;
/** What the sockets and the chunks between them hold, beside a store's own buffers. */
const IN_TRANSIT_BYTES = 256 * 1024;
/** A payload for a row is held in chunks, whole, and in its batch. */
const INLINE_COPIES = 3;

/** Keeps small payloads for the message's row, and streams the others to a fresh key in S3 or in files. */
@Injectable()
export class PayloadsService implements OnModuleInit {
  private readonly stores = new Map<string, PayloadStore>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly loose: LoosePayloadRepository,
  ) {}

  async onModuleInit(): Promise<void> {
    this.stores.set('file', new FileStore(join(resolve(this.settings.dataDir), 'payloads')));
    const { s3 } = this.settings.messageexchange.storage;
    // The S3 client is large, so it is loaded only where it is used.
    if (s3) this.stores.set('s3', new (await import('./s3-store.js')).S3Store(s3));
  }

  fitsInRow(size = Infinity): boolean {
    return size <= this.settings.messageexchange.storage.maxInlineBytes;
  }

  /** The most memory that `receive` holds for a payload, whose size may be unknown. */
  memoryToReceive(size = Infinity): number {
    const { maxInlineBytes } = this.settings.messageexchange.storage;
    if (this.fitsInRow(size)) return size * INLINE_COPIES;
    const buffered = Math.min(size, this.locate(this.newKind).store.bufferBytes.write);
    return Math.max(buffered + IN_TRANSIT_BYTES, maxInlineBytes * INLINE_COPIES);
  }

  /** The same for `read`. */
  memoryToRead({ size, key }: Payload): number {
    return key === null ? size : Math.min(2 * size, this.locate(key).store.bufferBytes.read) + IN_TRANSIT_BYTES;
  }

  /** The result stays loose, and is swept in the end, unless a message takes it. */
  async receive(chunks: AsyncGenerator<Buffer>, caller: CallerKey): Promise<Payload> {
    const head: Buffer[] = [];
    let size = 0;
    while (this.fitsInRow(size)) {
      const next = await chunks.next();
      if (next.done) {
        const bytes = Buffer.concat(head);
        return { size, sha256: hash('sha256', bytes), bytes, key: null };
      }
      head.push(next.value);
      size += next.value.length;
    }
    return { ...(await this.store(prefixed(head, chunks), caller)), bytes: null };
  }

  /** Streams to a fresh key, whatever the size. The sweep leaves the key alone for `keptMs` beyond the longest upload. */
  async store(
    chunks: AsyncIterable<Buffer>,
    caller: CallerKey,
    keptMs = 0,
  ): Promise<{ size: number; sha256: string; key: string }> {
    const digest = new PacedDigest(caller);
    async function* measured(): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        await digest.add(chunk);
        yield chunk;
      }
    }
    const key = await this.write(measured(), keptMs);
    return { size: digest.size, sha256: digest.hex(), key };
  }

  /** A read of the whole payload is checked before its last chunk is given, and throws PAYLOAD_DAMAGED on a mismatch. */
  read(payload: Payload, range: ByteRange, caller: CallerKey, sink: ChunkSink): Promise<void> {
    if (range.start > 0 || range.end < payload.size - 1) return this.readUnchecked(payload, range, sink);
    const digest = new PacedDigest(caller);
    return this.readUnchecked(payload, range, async (chunk) => {
      await digest.add(chunk);
      const isLast = digest.size >= payload.size || payload.key === null;
      if (isLast && digest.hex() !== payload.sha256) throw problem('PAYLOAD_DAMAGED');
      await sink(chunk);
    });
  }

  verify(payload: Payload, caller: CallerKey): Promise<void> {
    return this.read(payload, wholeOf(payload), caller, () => Promise.resolve());
  }

  /** The whole payload, checked, for storing it again. */
  chunksOf(payload: Payload, caller: CallerKey): AsyncGenerator<Buffer> {
    return pulled((sink) => this.read(payload, wholeOf(payload), caller, sink));
  }

  private readUnchecked({ bytes, key }: Payload, range: ByteRange, sink: ChunkSink): Promise<void> {
    if (key === null) return sink(bytes?.subarray(range.start, range.end + 1) ?? Buffer.alloc(0));
    const { store, name } = this.locate(key);
    return store.read(name, range, sink);
  }

  /** Only for a payload that is known to belong to no message. */
  async remove(key: string): Promise<void> {
    const { store, name } = this.locate(key);
    await store.remove(name);
    await this.loose.forget(key);
  }

  /** The same, but what cannot be removed now is left to the sweep. */
  async discard(key: string): Promise<void> {
    await this.remove(key).catch((err: unknown) => log.warn({ err, key }, 'a loose payload could not be removed yet'));
  }

  /** Removes some of the loose payloads whose time has come, and tells whether more may be waiting. */
  async sweep(): Promise<boolean> {
    const keys = await this.loose.abandonDue(SWEEP_BATCH);
    const slots = new FairSlots(REMOVALS_AT_ONCE);
    await Promise.all(keys.map((key) => slots.run(CallerKey.task('sweep'), () => this.discard(key))));
    return keys.length === SWEEP_BATCH;
  }

  private async write(chunks: AsyncIterable<Buffer>, keptMs: number): Promise<string> {
    const key = `${this.newKind}:${randomUUID()}`;
    const { store, name } = this.locate(key);
    await this.loose.add(key, this.settings.messageexchange.limits.maxUploadTime + ORPHAN_MARGIN_MS + keptMs);
    try {
      await store.write(name, chunks);
      return key;
    } catch (error) {
      // A store that has failed may still finish the write later, so its key stays listed for the sweep.
      if (error instanceof Problem && error.code === 'STORAGE_UNAVAILABLE') store.remove(name).catch(() => undefined);
      else await this.discard(key);
      throw error;
    }
  }

  private get newKind(): string {
    return this.stores.has('s3') ? 's3' : 'file';
  }

  private locate(key: string): { store: PayloadStore; name: string } {
    const [kind = '', name = ''] = key.split(':');
    const store = this.stores.get(kind);
    if (!store)
      throw storeProblem('STORAGE_UNAVAILABLE', new Error(`This replica has no settings for the store of ${key}.`));
    return { store, name };
  }
}
