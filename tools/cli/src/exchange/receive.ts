import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Failure, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output } from '../output.js';
import { newProgress } from '../progress.js';
import { DAMAGED, download, type Downloaded, type Mailbox } from './download.js';
import { reportExpiredUploads } from './expired.js';
import { extensionOf, remove } from './files.js';
import { Inbox, type Delivered } from './inbox.js';
import { sendReceipt } from './receipt.js';
import { INTERNAL_API, PARTNER_API } from './routes.js';

const SHORTEST_ROUND_MS = 1000;
/** The message is gone or blocked for good, or will be announced again once it is not. */
const PASSED_OVER = new Set(['MESSAGE_NOT_FOUND', 'SCAN_PENDING', 'SCAN_FAILED', 'THREATS_FOUND']);
/** Sending the receipt again would not help. */
const RECEIPT_REFUSED = new Set([...PASSED_OVER, 'RECEIPT_CONFLICT', 'DIGEST_CONFLICT']);

export interface ReceiveOptions {
  into: string;
  follow?: boolean;
  acknowledge?: boolean;
  keepNames?: boolean;
  unanswered?: boolean;
  skip?: string[];
  inbound?: boolean;
  bpId?: string;
  topic?: string;
  type?: string;
}

interface Source extends Mailbox {
  filters: Values;
  cursorName: string;
}

const listed = z.looseObject({
  messageId: z.guid(),
  messageType: z.string(),
  contentType: z.string(),
  position: z.string().optional(),
});
type Listed = z.output<typeof listed>;
const page = z.object({ messages: z.array(listed) });

export async function receive(client: Client, options: ReceiveOptions): Promise<void> {
  if (!options.into) throw usage('--into must name a folder.');
  const source = sourceOf(options);
  const { api, headers, filters } = source;
  const inbox = await Inbox.open(
    options.into,
    `${api} ${JSON.stringify({ ...headers, ...filters })}`,
    options.inbound ?? false,
  );
  // The run before may have been killed between a file and its receipt.
  if (options.acknowledge && inbox.lastDelivered) await acknowledge(client, source, inbox.lastDelivered);
  for (let waits = false; ;) {
    const asked = Date.now();
    const messages = await poll(client, source, inbox.cursor, waits, options);
    for (const message of messages) {
      const delivered = await take(client, source, inbox, message, options);
      if (delivered && options.acknowledge) await acknowledge(client, source, delivered);
    }
    if (messages.length > 0) continue;
    // The messages that are no longer listed show only when the list has been read to its end.
    await inbox.dropUnfinished();
    if (options.inbound) await reportExpiredUploads(client, inbox, filters);
    if (!options.follow) return;
    // A gateway may drop the wish to wait.
    if (waits) await sleep(Math.max(0, asked + SHORTEST_ROUND_MS - Date.now()));
    waits = true;
  }
}

function sourceOf({ inbound, bpId, topic, type }: ReceiveOptions): Source {
  if (inbound ? topic : type) throw usage(inbound ? '--topic does not go with --inbound.' : '--type needs --inbound.');
  if (inbound) return { api: INTERNAL_API, headers: {}, filters: { bpId, messageType: type }, cursorName: 'after' };
  if (!bpId) throw usage('--bp-id is required, unless --inbound is given.');
  return { api: PARTNER_API, headers: { 'bp-id': bpId }, filters: { topicName: topic }, cursorName: 'lastMessageId' };
}

async function poll(
  client: Client,
  { api, headers, filters, cursorName }: Source,
  cursor: string | undefined,
  waits: boolean,
  { into, unanswered }: ReceiveOptions,
): Promise<Listed[]> {
  const call = {
    query: { ...filters, [cursorName]: cursor, unanswered: unanswered ? 'true' : undefined, size: '100' },
    headers: { ...headers, prefer: waits ? 'wait=50' : undefined },
  };
  try {
    return (await client.get(api, call, page)).messages;
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'UNKNOWN_POSITION') throw error;
    throw usage(
      `${into}/.waypost/cursor.json is from another exchange, or from commits that its database has lost. Remove it to read from the start.`,
    );
  }
}

async function acknowledge(client: Client, source: Source, { messageId, sha256 }: Delivered): Promise<void> {
  await sendReceipt(client, source, messageId, { outcome: 'ACKNOWLEDGED', sha256 }).catch((error: unknown) => {
    if (!(error instanceof Failure) || !RECEIPT_REFUSED.has(error.code)) throw error;
    output.notice(`${messageId} is not acknowledged: ${error.message}`);
  });
}

/** Gives the message if its file has been delivered, now or at an earlier announcement, and so is durable. */
async function take(
  client: Client,
  source: Source,
  inbox: Inbox,
  message: Listed,
  { keepNames, skip = [] }: ReceiveOptions,
): Promise<Delivered | undefined> {
  const { messageId, contentType, position = messageId } = message;
  const name = `${messageId}${extensionOf(contentType)}`;
  if (inbox.had(name)) {
    await inbox.advance(position);
    return { messageId, sha256: await inbox.digestOf(name) };
  }
  const outcome = skip.includes(messageId.toLowerCase())
    ? '--skip names it.'
    : await downloadOrReason(client, source, messageId, inbox.partOf(name));
  if (typeof outcome === 'string') {
    output.notice(`${messageId} is passed over: ${outcome}`);
    await remove(inbox.partOf(name));
    return inbox.advance(position).then(() => undefined);
  }
  const { fileName, sha256 } = outcome;
  await inbox.advance(position, { name, keptName: keepNames ? fileName : undefined, sha256, message });
  return { messageId, sha256 };
}

/** Gives the reason if the message is not to be had. A damaged message stops the run, so that it is not lost unseen. */
async function downloadOrReason(
  client: Client,
  source: Source,
  id: string,
  part: string,
): Promise<Downloaded | string> {
  try {
    return await download(client, source, id, part, newProgress);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (PASSED_OVER.has(error.code)) return error.message;
    if (!DAMAGED.has(error.code)) throw error;
    throw error.reworded(`${error.message}. Tell the exchange's operator. To go on without it, add --skip ${id}`);
  }
}
