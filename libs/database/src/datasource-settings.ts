import { certificateFile, duration, flag, integer, section, text } from '@waypost/settings';
import type { ClientConfig } from 'pg';
import { parseIntoClientConfig } from 'pg-connection-string';
import type { z } from 'zod';

export const datasourceSettings = section({
  url: text()
    .trim()
    .refine(
      (url) => /^postgres(ql)?:\/\//.test(url) && URL.canParse(url.replace('@/', '@host/')),
      'must be a postgres:// URL',
    )
    .describe('A `postgres://` URL of a UTF-8 database on PostgreSQL 14 or later. Add `?sslmode=verify-full` for TLS.'),
  caFile: certificateFile()
    .optional()
    .describe(
      "A PEM file with the CA of the database's certificate. It turns on TLS and verifies the server, whatever `sslmode` says. Without it, Node's own CAs apply.",
    ),
  verifyName: flag()
    .default(true)
    .describe(
      'With `false`, any certificate from the CA in `ca-file` is accepted, whichever host it names. Cloud SQL by IP address needs this. Use it only with a CA that signs for your own servers alone.',
    ),
  poolSize: integer(2, 500)
    .default(10)
    .describe(
      'The most connections in the pool. Writes get at most two thirds of them. The readiness check uses one more connection, and the exchange uses another.',
    ),
  timeout: duration(3600).default(15_000).describe('The longest wait for a connection, and for a statement.'),
}).refine(({ caFile, verifyName }) => verifyName || caFile, {
  path: ['caFile'],
  error: 'is required when verify-name is false',
});

export type DatasourceSettings = z.output<typeof datasourceSettings>;

export function clientConfig({ url, caFile, verifyName, timeout }: DatasourceSettings): ClientConfig {
  return {
    ...(caFile === undefined ? { connectionString: url } : verifiedBy(caFile, url, verifyName)),
    connectionTimeoutMillis: timeout,
    // Later than the server's own limit, so that a slow statement is told from a server that does not answer.
    query_timeout: timeout + 500,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: 'waypost',
  };
}

/** The URL is taken apart here, since the driver lets a URL's `sslmode` replace all other TLS options. */
function verifiedBy(ca: string, url: string, verifyName: boolean): ClientConfig {
  const { ssl, ...config } = parseIntoClientConfig(url);
  const { cert, key } = typeof ssl === 'object' ? ssl : {};
  // Without `host`, a server that is named by its IP address is checked against the name localhost.
  return {
    ...config,
    ssl: { ca, cert, key, host: config.host, ...(!verifyName && { checkServerIdentity: () => undefined }) },
  };
}
