import { z } from 'zod';
import { Failure } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output } from '../output.js';
import type { Inbox } from './inbox.js';
import { TRACKING_API } from './routes.js';

const page = z.object({ messages: z.array(z.object({ messageId: z.guid(), bpId: z.string() })) });

/** The feed leaves out an upload that expired before anybody collected it. This names the newest 100, each once. */
export async function reportExpiredUploads(client: Client, inbox: Inbox, filters: Values): Promise<void> {
  const query = { ...filters, status: 'EXPIRED', size: '100' };
  const found = await client.get(`${TRACKING_API}/inbound`, { query }, page).catch((error: unknown) => {
    // An exchange that keeps no statuses, or a gateway that does not let their routes through.
    if (error instanceof Failure && [403, 404].includes(error.http?.status ?? 0)) return undefined;
    throw error;
  });
  for (const { messageId, bpId } of found?.messages.reverse() ?? []) {
    if (inbox.had(`${messageId}.expired`)) continue;
    output.notice(`${messageId} is passed over: it came from ${bpId}, and expired before it was collected.`);
    await inbox.remember(`${messageId}.expired`);
  }
}
