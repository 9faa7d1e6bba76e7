import { createHash, createPublicKey } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { KEYS_API } from '../exchange/routes.js';
import { describeStatus } from '../exchange/statuses.js';
import { EXIT, Failure, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import { parseJson } from '../http/request.js';
import { readInputText } from '../input-file.js';
import { output } from '../output.js';
import { keySet, statementIn, verified, type KeySet } from './statement.js';

const MAX_FILE_BYTES = 1_000_000;

export interface VerifyOptions {
  keys?: string;
  document?: string;
}

/** With saved keys it needs no exchange, so `connect` is not called. */
export async function verify(connect: () => Client, file: string, { keys, document }: VerifyOptions): Promise<void> {
  const statement = statementIn(readInputText(file, MAX_FILE_BYTES));
  if (!statement) throw usage(`${file} must hold one statement, as waypost evidence prints it, and nothing else.`);
  const trusted = keys === undefined ? await connect().get(KEYS_API, {}, keySet) : keysIn(keys);
  const stated = await verified(statement, trusted);
  const digest = document === undefined ? stated.sha256 : await digestOf(document);
  if (digest !== stated.sha256) {
    const message = `The statement is about another document. Its SHA-256 is ${stated.sha256}, and that of ${document ?? ''} is ${digest}.`;
    throw new Failure(EXIT.no, 'OTHER_DOCUMENT', message);
  }
  const { iat, ...rest } = stated;
  const about = document === undefined ? '' : `, and it is about ${document}`;
  const verdict = `The statement is genuine${about}. The exchange signed it at ${new Date(iat * 1000).toISOString()}.`;
  output.result(stated, `${verdict}\n\n${describeStatus(rest)}`);
}

/** A damaged key must not make a genuine statement look forged. */
function keysIn(file: string): KeySet {
  const saved = parseJson(readInputText(file, MAX_FILE_BYTES), keySet);
  if (!saved?.keys.length)
    throw usage(
      `${file} must be valid JSON of the form {"keys": [{"kty": ...}]}, as waypost evidence --save-keys writes it.`,
    );
  for (const [index, key] of saved.keys.entries()) {
    try {
      createPublicKey({ key, format: 'jwk' });
    } catch (error) {
      throw usage(`${file}: key ${index + 1} is damaged (${(error as Error).message}). Save the keys again.`);
    }
  }
  return saved;
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash).catch((error: unknown) => {
    throw usage(`${file} cannot be read: ${(error as Error).message}`);
  });
  return hash.digest('hex');
}
