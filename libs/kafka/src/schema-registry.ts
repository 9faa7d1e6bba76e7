import { httpUrl, text } from '@waypost/settings';
import { z } from 'zod';

export const schemaRegistrySettings = z
  .object({
    url: httpUrl().refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must hold no user: set username and password'),
    username: text().optional(),
    password: text().optional(),
  })
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    error: 'and username go together',
  });

export type SchemaRegistrySettings = z.output<typeof schemaRegistrySettings>;

const registered = z.object({ id: z.int32().min(0) });

/** Gives a schema's id, by Confluent's REST API. A registry that has the schema already gives the id that it has. */
export async function registerSchema(
  { url, username, password }: SchemaRegistrySettings,
  subject: string,
  schema: unknown,
  timeoutMs: number,
): Promise<number> {
  const login = username && {
    authorization: `Basic ${Buffer.from(`${username}:${password ?? ''}`).toString('base64')}`,
  };
  const response = await fetch(`${url.replace(/\/+$/, '')}/subjects/${encodeURIComponent(subject)}/versions`, {
    method: 'POST',
    headers: { 'content-type': 'application/vnd.schemaregistry.v1+json', ...login },
    body: JSON.stringify({ schema: JSON.stringify(schema) }),
    signal: AbortSignal.timeout(timeoutMs),
  }).catch((cause: unknown) => {
    throw new Error(`The schema registry at ${url} does not answer.`, { cause });
  });
  if (!response.ok) {
    const reason = (await response.text()).slice(0, 500);
    throw new Error(`The schema registry answered ${response.status} for the subject ${subject}: ${reason}`);
  }
  const answer = registered.safeParse(await response.json().catch(() => undefined));
  if (answer.success) return answer.data.id;
  throw new Error(`The answer of ${url} has no schema id. Is it the root of a registry with Confluent's API?`);
}

/** Confluent's wire format: a zero, the schema's id, and the encoded value. */
export function framed(schemaId: number, encoded: Buffer): Buffer {
  const head = Buffer.alloc(5);
  head.writeInt32BE(schemaId, 1);
  return Buffer.concat([head, encoded]);
}
