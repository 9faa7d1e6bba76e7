import type { ServerResponse } from 'node:http';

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
    const settle = (failed: unknown): void => {
      // The timer belongs to the connection, and must not run on into its next request.
      socket.off('close', giveUp).setTimeout(0);
      // A write that was pending when the socket closed is reported without an error.
      if (failed || socket.destroyed) reject(new ClientGone());
      else resolve();
    };
    const giveUp = (): void => settle(true);
    // Node's timer starts again whenever the client takes some bytes, and closes the socket when it runs out.
    if (response.socket) socket.setTimeout(idleMs);
    else response.once('socket', () => socket.setTimeout(idleMs));
    socket.setMaxListeners(0).on('close', giveUp);
    if (socket.destroyed) giveUp();
    else response.write(chunk, settle);
  });
}
