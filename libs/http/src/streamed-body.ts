import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { sendQueueOf } from './send-queue.js';

const LOOKS_PER_IDLE_TIME = 4;

class ClientGone extends Error {}

type Write = (chunk: Buffer | string) => Promise<void>;

/** Sends a body at the client's pace, and ends the response. A client that has gone, or reads nothing, is given up. */
export async function streamBody(
  response: ServerResponse,
  idleMs: number,
  produce: (write: Write) => Promise<void>,
): Promise<void> {
  try {
    await produce((chunk) => writeChunk(response, chunk, idleMs));
    response.end();
  } catch (error) {
    if (!(error instanceof ClientGone)) throw error;
    response.destroy();
  }
}

/** Resolves once the socket has taken the chunk. The socket is watched, since a pipelined response gets no `close`. */
function writeChunk(response: ServerResponse, chunk: Buffer | string, idleMs: number): Promise<void> {
  const { socket } = response.req;
  return new Promise((resolve, reject) => {
    let unwatch: (() => void) | undefined;
    const watch = (): unknown => (unwatch = closeWhenIdle(socket, idleMs));
    const settle = (failed: unknown): void => {
      socket.off('close', giveUp);
      response.off('socket', watch);
      unwatch?.();
      // A write that was pending when the socket closed is reported without an error.
      if (failed || socket.destroyed) reject(new ClientGone());
      else resolve();
    };
    const giveUp = (): void => settle(true);
    if (response.socket) watch();
    else response.once('socket', watch);
    socket.setMaxListeners(0).on('close', giveUp);
    if (socket.destroyed) giveUp();
    else response.write(chunk, settle);
  });
}

/** Closes the socket once its client has taken nothing for `idleMs`, unless the returned function is called first. */
function closeWhenIdle(socket: Socket, idleMs: number): () => void {
  let mark: string | undefined;
  let [unchanged, watching] = [0, true];
  const look = async (): Promise<void> => {
    const now = await sendQueueOf(socket);
    [mark, unchanged] = [now, now === mark ? unchanged + 1 : 0];
    if (watching && unchanged >= LOOKS_PER_IDLE_TIME) socket.destroy();
  };
  const timer = setInterval(() => void look(), idleMs / LOOKS_PER_IDLE_TIME);
  return () => {
    watching = false;
    clearInterval(timer);
  };
}
