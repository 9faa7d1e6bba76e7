import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { parse } from 'content-disposition';
import { EXIT, Failure } from '../failure.js';
import type { Client } from '../http/client.js';
import { unreachable, type Values } from '../http/request.js';
import { hashOf } from './files.js';
import type { NewProgress } from '../progress.js';

/**
 * Leaves the whole payload, checked and synced, in `file`, and gives the name that it is offered under.
 * What the file already holds is not fetched again.
 */
export function download(
  client: Client,
  path: string,
  headers: Values,
  file: string,
  newProgress?: NewProgress,
): Promise<string | undefined> {
  return client.retrying(async () => {
    const handle = await open(file, 'a+');
    try {
      const start = await hashOf(handle);
      // The last byte is asked for again, since no range could follow a file that is already whole.
      const range = start.size > 0 ? `bytes=${start.size - 1}-` : undefined;
      const { url, response } = await client.open(path, { headers: { ...headers, accept: '*/*', range }, also: [416] });
      const resumed = response.statusCode === 206;
      if (!resumed) await handle.truncate(0);
      const [hash, had] = resumed ? [start.hash, start.size] : [createHash('sha256'), 0];
      const progress = newProgress?.(had + Number(response.headers['content-length']), had);
      let repeated = resumed ? 1 : 0;
      try {
        for await (const data of response as AsyncIterable<Buffer>) {
          const chunk = data.subarray(repeated);
          repeated = 0;
          hash.update(chunk);
          await handle.appendFile(chunk);
          progress?.advance(chunk.length);
        }
      } catch (error) {
        throw error === response.errored ? unreachable(url, error) : error;
      } finally {
        progress?.end();
      }
      if (!String(response.headers['repr-digest']).includes(`sha-256=:${hash.digest('base64')}:`)) {
        await handle.truncate(0);
        throw new Failure(
          EXIT.unavailable,
          'DIGEST_MISMATCH',
          'What was downloaded does not have the digest of the message',
        );
      }
      await handle.sync();
      return parse(response.headers['content-disposition'] ?? '').parameters.filename;
    } finally {
      await handle.close();
    }
  });
}
