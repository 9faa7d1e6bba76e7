import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Failure, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output } from '../output.js';
import { download } from './download.js';
import { extensionOf } from './files.js';
import { Inbox } from './inbox.js';
import { newProgress } from '../progress.js';
import { INTERNAL_API, PARTNER_API } from './routes.js';

const SHORTEST_ROUND_MS = 1000;
/** The message is gone or blocked for good, or will be announced again once it is not. */
const PASSED_OVER = new Set(['MESSAGE_NOT_FOUND', 'SCAN_PENDING', 'SCAN_FAILED', 'THREATS_FOUND']);

export interface ReceiveOptions {
  into: string;
  follow?: boolean;
  acknowledge?: boolean;
  keepNames?: boolean;
  inbound?: boolean;
  bpId?: string;
  topic?: string;
  type?: string;
}

interface Source {
  api: string;
  headers: Values;
  filters: Values;
  cursorName: string;
}

const listed = z.looseObject({
  messageId: z.guid(),
  messageType: z.string(),
  contentType: z.string(),
  position: z.string().optional(),
});
const page = z.object({ messages: z.array(listed) });

export async function receive(client: Client, options: ReceiveOptions): Promise<void> {
  if (!options.into) throw usage('--into must name a folder.');
  const source = sourceOf(options);
  const { api, headers, filters, cursorName } = source;
  const inbox = await Inbox.open(
    options.into,
    `${api} ${JSON.stringify({ ...headers, ...filters })}`,
    options.inbound ?? false,
  );
  // The run before may have been killed between a file and its receipt.
  if (options.acknowledge && inbox.lastDelivered) await acknowledge(client, source, inbox.lastDelivered);
  while (true) {
    const asked = Date.now();
    const call = {
      query: { ...filters, [cursorName]: inbox.cursor, size: '100' },
      headers: { ...headers, prefer: options.follow ? 'wait=50' : undefined },
    };
    const { messages } = await client.get(api, call, page).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.code !== 'UNKNOWN_POSITION') throw error;
      throw usage(
        `${options.into}/.waypost/cursor.json is from another exchange, or from commits that its database has lost. Remove it to read from the start.`,
      );
    });
    for (const message of messages) {
      const delivered = await take(client, source, inbox, message, options.keepNames);
      if (delivered && options.acknowledge) await acknowledge(client, source, message.messageId);
    }
    if (messages.length > 0) continue;
    if (!options.follow) return;
    // A gateway may drop the wish to wait.
    await sleep(Math.max(0, asked + SHORTEST_ROUND_MS - Date.now()));
  }
}

function sourceOf({ inbound, bpId, topic, type }: ReceiveOptions): Source {
  if (inbound ? topic : type) throw usage(inbound ? '--topic does not go with --inbound.' : '--type needs --inbound.');
  if (inbound) return { api: INTERNAL_API, headers: {}, filters: { bpId, messageType: type }, cursorName: 'after' };
  if (!bpId) throw usage('--bp-id is required, unless --inbound is given.');
  return { api: PARTNER_API, headers: { 'bp-id': bpId }, filters: { topicName: topic }, cursorName: 'lastMessageId' };
}

async function acknowledge(client: Client, { api, headers }: Source, messageId: string): Promise<void> {
  const call = { headers: { ...headers, 'content-type': 'application/json' }, body: '{"outcome":"ACKNOWLEDGED"}' };
  await client.put(`${api}/${messageId}/receipt`, call, 204).catch((error: unknown) => {
    if (!(error instanceof Failure) || !(PASSED_OVER.has(error.code) || error.code === 'RECEIPT_CONFLICT')) throw error;
    output.notice(`${messageId} is not acknowledged: ${error.message}`);
  });
}

/** Whether the message's file has been delivered, now or at an earlier announcement, and so is durable. */
async function take(
  client: Client,
  { api, headers }: Source,
  inbox: Inbox,
  message: z.output<typeof listed>,
  keepsNames = false,
): Promise<boolean> {
  const { messageId, contentType, position = messageId } = message;
  const name = `${messageId}${extensionOf(contentType)}`;
  let wanted = !inbox.had(name);
  let offered: string | undefined;
  try {
    if (wanted) offered = await download(client, `${api}/${messageId}`, headers, inbox.partOf(name), newProgress);
  } catch (error) {
    if (!(error instanceof Failure) || !PASSED_OVER.has(error.code)) throw error;
    output.notice(`${messageId} is passed over: ${error.message}`);
    await rm(inbox.partOf(name), { force: true });
    wanted = false;
  }
  await inbox.advance(position, wanted ? { name, keptName: keepsNames ? offered : undefined, message } : undefined);
  return wanted || inbox.had(name);
}
