import { randomUUID } from 'node:crypto';
import { status } from '../exchange/statuses.js';
import { EXIT, Failure } from '../failure.js';
import { withJson, type Client } from '../http/client.js';
import { output } from '../output.js';
import { locate, statusPath, type Whereabouts } from './locate.js';

const outboundPath = (bpId: string, messageId: string): string =>
  statusPath({ direction: 'outbound', bpId, messageId });

export async function withdraw(client: Client, messageId: string, bpId: string): Promise<void> {
  const document = await client.get(`${outboundPath(bpId, messageId)}/withdrawal`, { method: 'POST' }, status);
  output.result(document, `${messageId} is withdrawn. None of it was sent to ${bpId}.`);
}

/** Every attempt has the same id for the copy, so there is one copy however often it is asked for. */
export async function redeliver(
  client: Client,
  messageId: string,
  bpId: string,
  copyId: string = randomUUID(),
): Promise<void> {
  const call = withJson('POST', { messageId: copyId });
  try {
    output.result(await client.get(`${outboundPath(bpId, messageId)}/redelivery`, call, status), copyId);
  } catch (error) {
    if (!(error instanceof Failure) || error.exitCode !== EXIT.unavailable) throw error;
    throw error.reworded(`${error.message}. The copy may have been made: run this again with --id ${copyId}`);
  }
}

export async function extend(client: Client, messageId: string, options: Whereabouts & { until: Date }): Promise<void> {
  const path = `${await locate(client, messageId, options)}/extension`;
  const document = await client.get(path, withJson('POST', { until: options.until }), status);
  output.result(document, `${messageId} is kept until ${options.until.toISOString()}.`);
}

export async function erase(client: Client, messageId: string, where: Whereabouts): Promise<void> {
  const document = await client.get(await locate(client, messageId, where), { method: 'DELETE' }, status);
  output.result(document, `${messageId} is erased. Its status, ${document.status}, is kept.`);
}
