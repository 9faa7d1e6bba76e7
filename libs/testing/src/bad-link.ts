import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { atStop, freePort } from '@waypost/local-stack';

export interface BadLink {
  url: string;
  /** How many bytes one connection carries to the server. */
  limit: number;
  /** At the limit, a connection is cut. If this is set, it stays open instead and swallows the rest. */
  swallows: boolean;
  /** All that clients have put on the link. */
  sent: number;
}

export async function startBadLink(targetUrl: string, limit: number): Promise<BadLink> {
  const [target, port] = [new URL(targetUrl), await freePort()];
  const link = { url: `http://127.0.0.1:${port}`, limit, swallows: false, sent: 0 };
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    let carried = 0;
    for (const socket of [client, upstream]) socket.setNoDelay().on('error', () => client.destroy());
    client.on('close', () => upstream.end());
    client.on('data', (data) => {
      const passing = data.subarray(0, Math.max(link.limit - carried, 0));
      carried += passing.length;
      link.sent += data.length;
      if (!upstream.write(passing)) client.pause();
      if (passing.length < data.length && !link.swallows) client.resetAndDestroy();
    });
    upstream.on('drain', () => client.resume()).pipe(client);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atStop(() => void server.close());
  return link;
}
