import { log } from '@waypost/service';
import type { SASLOptions } from 'kafkajs';
import { z } from 'zod';
import type { KafkaSettings } from './kafka-settings.js';

type Sasl = NonNullable<KafkaSettings['sasl']>;

const tokenAnswer = z.object({ access_token: z.string() });

/** With OAUTHBEARER, each login gets a new token. Logins are rare: one for each connection, and one when the broker asks again. */
export function saslOptions(sasl: Sasl, timeoutMs: number): SASLOptions {
  const { mechanism, username, password, tokenUrl = '' } = sasl;
  if (mechanism !== 'oauthbearer') return { mechanism, username, password };
  return {
    mechanism,
    oauthBearerProvider: () =>
      tokenFrom(tokenUrl, sasl, timeoutMs).then(
        (value) => ({ value }),
        (error: unknown) => {
          log.warn({ err: error, tokenUrl }, 'there is no token for Kafka');
          throw error;
        },
      ),
  };
}

/** OAuth's client credentials grant. */
async function tokenFrom(url: string, { username, password, scope }: Sasl, timeoutMs: number): Promise<string> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${encodeURIComponent(username)}:${encodeURIComponent(password)}`)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    signal: AbortSignal.timeout(timeoutMs),
  });
  if (!response.ok) throw new Error(`The issuer answered ${response.status}: ${(await response.text()).slice(0, 500)}`);
  // The parser's own error would quote the answer, which may hold a token.
  const answer = tokenAnswer.safeParse(await response.json().catch(() => undefined));
  if (answer.success) return answer.data.access_token;
  throw new Error("The issuer's answer has no access_token.");
}
