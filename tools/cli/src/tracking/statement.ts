import { createLocalJWKSet } from 'jose/jwks/local';
import { JWKSNoMatchingKey } from 'jose/errors';
import { compactVerify } from 'jose/jws/compact/verify';
import { z } from 'zod';
import { status } from '../exchange/statuses.js';
import { EXIT, Failure } from '../failure.js';
import { parseJson } from '../http/request.js';

export const keySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })) });
export type KeySet = z.output<typeof keySet>;

const stated = status.extend({ sha256: z.string(), iat: z.int().min(0).max(1e11) });
export type Stated = z.output<typeof stated>;

/** The statement in what `evidence` has printed, with or without `--json`. Mail programs break its one long line. */
export function statementIn(text: string): string | undefined {
  const statement = (parseJson(text, z.object({ statement: z.string() }))?.statement ?? text).replace(/\s/g, '');
  return statement.split('.').length === 3 ? statement.replace(/^"(.*)"$/, '$1') : undefined;
}

/** What a statement says, if one of the keys has signed exactly this text. */
export async function verified(statement: string, keys: KeySet): Promise<Stated> {
  const no = (message: string): Failure => new Failure(EXIT.no, 'STATEMENT_INVALID', message);
  const changed = no('The statement has been changed: its signature does not fit.');
  // The last character of a signature has spare bits, which a decoder ignores.
  if (statement.split('.').some((part) => Buffer.from(part, 'base64url').toString('base64url') !== part)) throw changed;
  const { payload } = await compactVerify(statement, createLocalJWKSet(keys), { algorithms: ['ES256'] }).catch(
    (error: unknown) => {
      if (error instanceof JWKSNoMatchingKey)
        throw no(
          'None of the keys has signed the statement. It is changed, of another exchange, or newer than the keys.',
        );
      throw changed;
    },
  );
  const document = parseJson(Buffer.from(payload).toString(), stated);
  if (!document) throw no('The signature fits, but what is signed is no statement about a message.');
  return document;
}
