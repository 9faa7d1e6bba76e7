import { Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import type { Mailbox } from './download.js';

export interface Receipt {
  outcome: 'ACKNOWLEDGED' | 'REJECTED';
  reason?: string;
  /** Of the bytes that arrived, in hexadecimal. */
  sha256?: string;
}

export async function sendReceipt(
  client: Client,
  mailbox: Mailbox,
  messageId: string,
  receipt: Receipt,
): Promise<void> {
  const call = { headers: { ...mailbox.headers, 'content-type': 'application/json' }, body: JSON.stringify(receipt) };
  try {
    await client.put(mailbox.api + pathOf(messageId, 'receipt'), call, 204);
  } catch (error) {
    // An exchange that does not compare digests refuses a receipt that has one.
    const isOlder = error instanceof Failure && error.message.includes('unknown field sha256');
    if (!isOlder || !receipt.sha256) throw error;
    await sendReceipt(client, mailbox, messageId, { ...receipt, sha256: undefined });
  }
}
