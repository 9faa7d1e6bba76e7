import { mkdir, open, rename, rm, type FileHandle } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { storeProblem, type ByteRange, type ChunkSink, type PayloadStore } from './payload-store.js';

const WRITE_BYTES = 512 * 1024;
const SYNC_BYTES = 8 * 1024 * 1024;
const READ_BYTES = 512 * 1024;

/** Payloads as files, spread over 256 folders. A file gets its name only once it is whole and synced. */
export class FileStore implements PayloadStore {
  readonly bufferBytes = { write: 2 * WRITE_BYTES, read: 2 * READ_BYTES };
  private readonly syncedFolders = new Set<string>();

  constructor(private readonly root: string) {}

  async write(name: string, chunks: AsyncIterable<Buffer>): Promise<void> {
    const path = this.pathOf(name);
    await onDisk(this.makeFolder(dirname(path)));
    const file = await onDisk(open(`${path}.part`, 'wx', 0o660));
    try {
      await append(file, chunks);
      await onDisk(file.sync());
    } finally {
      await onDisk(file.close());
    }
    await onDisk(rename(`${path}.part`, path));
    await onDisk(syncFolder(dirname(path)));
  }

  async read(name: string, { start, end }: ByteRange, sink: ChunkSink): Promise<void> {
    const file = await open(this.pathOf(name)).catch((error: unknown) => {
      throw storeProblem(codeOf(error) === 'ENOENT' ? 'PAYLOAD_MISSING' : 'STORAGE_UNAVAILABLE', error);
    });
    try {
      const { size } = await onDisk(file.stat());
      if (size <= end) throw storeProblem('PAYLOAD_MISSING', new Error(`The file ${name} has only ${size} bytes.`));
      // Two buffers take turns: one is filled while the other is sent.
      const bufferSize = Math.min(READ_BYTES, end + 1 - start);
      let [sending, spare] = [Buffer.allocUnsafeSlow(bufferSize), Buffer.allocUnsafeSlow(bufferSize)];
      let length = await fill(file, sending, start, end);
      for (let position = start + length; length > 0; position += length) {
        [length] = await Promise.all([fill(file, spare, position, end), sink(sending.subarray(0, length))]);
        [sending, spare] = [spare, sending];
      }
    } finally {
      await onDisk(file.close());
    }
  }

  async remove(name: string): Promise<void> {
    const path = this.pathOf(name);
    for (const file of [`${path}.part`, path]) await onDisk(rm(file, { force: true }));
  }

  private pathOf(name: string): string {
    return join(this.root, name.slice(0, 2), name);
  }

  /** A folder survives a power cut only once its parent is synced, whichever upload or replica made it. */
  private async makeFolder(folder: string): Promise<void> {
    const created = await mkdir(folder, { recursive: true });
    if (created === undefined && this.syncedFolders.has(folder)) return;
    for (const parent of [this.root, dirname(this.root)]) await syncFolder(parent);
    this.syncedFolders.add(folder);
  }
}

/** Writes in large pieces, one at a time, while the next one is gathered. */
async function append(file: FileHandle, chunks: AsyncIterable<Buffer>): Promise<void> {
  let writing = Promise.resolve();
  let syncing = Promise.resolve();
  let unsynced = 0;
  let piece: Buffer[] = [];
  let size = 0;
  const flush = async (): Promise<void> => {
    await writing;
    if ((unsynced += size) >= SYNC_BYTES) {
      // The disk works while more arrives, which shortens the last sync. It reports a fault only once, so none is dropped.
      await syncing;
      [syncing, unsynced] = [onDisk(file.datasync()), 0];
      syncing.catch(() => undefined);
    }
    writing = onDisk(writeFully(file, piece, size));
    // Its failure is met at the next flush, or does not matter because the chunks failed first.
    writing.catch(() => undefined);
    [piece, size] = [[], 0];
  };
  for await (const chunk of chunks) {
    piece.push(chunk);
    size += chunk.length;
    if (size >= WRITE_BYTES) await flush();
  }
  await flush();
  await Promise.all([writing, syncing]);
}

/** A disk that fills up first answers with a short write, and only the next write with an error. */
async function writeFully(file: FileHandle, buffers: Buffer[], size: number): Promise<void> {
  if (size === 0) return;
  const { bytesWritten } = await file.writev(buffers);
  if (bytesWritten < size) await writeFully(file, [Buffer.concat(buffers).subarray(bytesWritten)], size - bytesWritten);
}

async function fill(file: FileHandle, buffer: Buffer, position: number, end: number): Promise<number> {
  if (position > end) return 0;
  const { bytesRead } = await onDisk(file.read(buffer, 0, Math.min(buffer.length, end + 1 - position), position));
  if (bytesRead === 0) throw storeProblem('PAYLOAD_MISSING', new Error(`The file ends at byte ${position}.`));
  return bytesRead;
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function onDisk<Result>(operation: Promise<Result>): Promise<Result> {
  return operation.catch((error: unknown) => {
    throw storeProblem(
      codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT' ? 'STORAGE_FULL' : 'STORAGE_UNAVAILABLE',
      error,
    );
  });
}

function codeOf(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}
