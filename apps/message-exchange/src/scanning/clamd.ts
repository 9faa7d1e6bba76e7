import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { ScanVerdict } from '../messages/scan-status.js';
import type { ChunkSink } from '../payloads/payload-store.js';

const PING_TIMEOUT_MS = 5000;
const MAX_REPLY_BYTES = 4096;

export class ClamdUnreachable extends Error {}

/** The connection was made, and then broke or was given up without a reply. */
export class ScanInterrupted extends Error {}

/** Speaks clamd's protocol over TCP, one connection for each command. */
export class Clamd {
  constructor(private readonly address: { host?: string; port: number }) {}

  async ping(): Promise<void> {
    const reply = await this.ask('PING', AbortSignal.timeout(PING_TIMEOUT_MS)).catch((cause: unknown) => {
      throw new ClamdUnreachable('clamd does not answer.', { cause });
    });
    if (reply !== 'PONG') throw new ClamdUnreachable('What answers is not clamd.');
  }

  /** Returns clamd's reply to the bytes that `read` gives. What `read` throws passes through. */
  scan(read: (sink: ChunkSink) => Promise<void>, signal: AbortSignal): Promise<string> {
    return this.ask('INSTREAM', signal, async (socket) => {
      await read((chunk) => (chunk.length > 0 ? writeChunk(socket, chunk) : Promise.resolve()));
      await writeChunk(socket, Buffer.alloc(0));
    });
  }

  private async ask(command: string, signal: AbortSignal, send?: (socket: Socket) => Promise<void>): Promise<string> {
    const socket = connect({ ...this.address, signal, noDelay: true, keepAlive: true, keepAliveInitialDelay: 10_000 });
    const reply = replyOn(socket);
    try {
      await once(socket, 'connect').catch((cause: unknown) => {
        throw new ClamdUnreachable('clamd cannot be reached.', { cause });
      });
      socket.write(`z${command}\0`);
      const sentAll = await (send?.(socket) ?? Promise.resolve()).then(
        () => true,
        (error: unknown) => {
          // clamd answers and hangs up when a stream passes its limit, so a failed write may still have a reply.
          if (error instanceof ScanInterrupted) return false;
          throw error;
        },
      );
      const text = await reply;
      if (text === undefined || (!sentAll && text.endsWith('OK'))) throw new ScanInterrupted('clamd gave no verdict.');
      return text;
    } finally {
      socket.destroy();
    }
  }
}

function replyOn(socket: Socket): Promise<string | undefined> {
  return new Promise((resolve) => {
    let received = '';
    socket.on('data', (data) => {
      received += data.toString();
      if (received.includes('\0')) resolve(received.slice(0, received.indexOf('\0')).trim());
      else if (received.length > MAX_REPLY_BYTES) socket.destroy();
    });
    socket.on('error', () => undefined).on('close', () => resolve(undefined));
  });
}

/** Each chunk follows its length, and an empty one ends the stream. */
function writeChunk(socket: Socket, chunk: Buffer): Promise<void> {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(chunk.length);
  return new Promise((resolve, reject) => {
    socket.cork();
    socket.write(length);
    socket.write(chunk, (cause) => (cause ? reject(new ScanInterrupted('clamd hung up.', { cause })) : resolve()));
    socket.uncork();
  });
}

/** What clamd's reply to a scan means, or nothing if it is an error that another attempt might not meet. */
export function verdictOf(reply: string): ScanVerdict | undefined {
  if (reply === 'stream: OK') return { status: 'NO_THREATS_FOUND' };
  // clamd reports a limit or a password as a finding, but that says only that the file was not looked at in full.
  if (reply.includes('Heuristics.Encrypted')) return { status: 'SCAN_FAILED', failure: 'ENCRYPTED' };
  if (/Heuristics\.Limits\.Exceeded|size limit exceeded/.test(reply))
    return { status: 'SCAN_FAILED', failure: 'OVER_LIMIT' };
  return reply.endsWith(' FOUND')
    ? { status: 'THREATS_FOUND', threat: reply.replace(/^stream: | FOUND$/g, '') }
    : undefined;
}
