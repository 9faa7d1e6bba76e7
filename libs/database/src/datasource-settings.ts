import { certificateFile, duration, integer, section, text } from '@waypost/settings';
import type { ClientConfig } from 'pg';
import { parseIntoClientConfig } from 'pg-connection-string';
import type { z } from 'zod';

export const datasourceSettings = section({
  url: text()
    .trim()
    .refine(
      (url) => /^postgres(ql)?:\/\//.test(url) && URL.canParse(url.replace('@/', '@host/')),
      'must be a postgres:// URL',
    ),
  caFile: certificateFile().optional(),
  poolSize: integer(2, 500).default(10),
  timeout: duration(3600).default(15_000),
});

export type DatasourceSettings = z.output<typeof datasourceSettings>;

export function clientConfig({ url, caFile, timeout }: DatasourceSettings): ClientConfig {
  return {
    ...(caFile === undefined ? { connectionString: url } : verifiedBy(caFile, url)),
    connectionTimeoutMillis: timeout,
    // Later than the server's own limit, so that a slow statement is told from a server that does not answer.
    query_timeout: timeout + 500,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: 'waypost',
  };
}

/** The URL is taken apart here, since the driver lets a URL's `sslmode` replace all other TLS options. */
function verifiedBy(ca: string, url: string): ClientConfig {
  const { ssl, ...config } = parseIntoClientConfig(url);
  const { cert, key } = typeof ssl === 'object' ? ssl : {};
  // Without `host`, a server that is named by its IP address is checked against the name localhost.
  return { ...config, ssl: { ca, cert, key, host: config.host } };
}
