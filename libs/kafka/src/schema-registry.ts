import { httpUrlWithoutUser, text } from '@waypost/settings';
import { z } from 'zod';

export const schemaRegistrySettings = z
  .object({
    url: httpUrlWithoutUser().describe(
      "A schema registry with Confluent's REST API. Avro events need it. `kafka.timeout` applies to its requests.",
    ),
    username: text().optional().describe('The user for basic authentication at the schema registry.'),
    password: text().optional().describe("That user's password."),
  })
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    error: 'and username go together',
  });

export type SchemaRegistrySettings = z.output<typeof schemaRegistrySettings>;

const registered = z.object({ id: z.int32().min(0) });

/** A new subject gets the registry's default mode, which is often stricter than the versions of real event schemas are. */
const MODE_HINT = ' If its compatibility mode refuses this version, set the mode of the subject to NONE.';

/** Looks a schema up by Confluent's REST API, and registers it if the subject lacks it. `schema` is JSON text. */
export async function schemaIdOf(
  { url, username, password }: SchemaRegistrySettings,
  subject: string,
  schema: string,
  timeoutMs: number,
): Promise<number> {
  const login = username && {
    authorization: `Basic ${Buffer.from(`${username}:${password ?? ''}`).toString('base64')}`,
  };
  const post = (path: string): Promise<Response> =>
    fetch(`${url.replace(/\/+$/, '')}/subjects/${encodeURIComponent(subject)}${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json', ...login },
      body: JSON.stringify({ schema }),
      signal: AbortSignal.timeout(timeoutMs),
    }).catch((cause: unknown) => {
      throw new Error(`The schema registry at ${url} does not answer.`, { cause });
    });
  const found = await post('');
  const response = found.ok || found.status >= 500 ? found : await post('/versions');
  if (!response.ok) {
    const reason = (await response.text()).slice(0, 500) + (response.status === 409 ? MODE_HINT : '');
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
