import { duration, integer, section, text } from '@waypost/settings';
import type { ClientConfig } from 'pg';
import type { z } from 'zod';

export const datasourceSettings = section({
  url: text()
    .trim()
    .refine(
      (url) => /^postgres(ql)?:\/\//.test(url) && URL.canParse(url.replace('@/', '@host/')),
      'must be a postgres:// URL',
    ),
  poolSize: integer(2, 500).default(10),
  timeout: duration(3600).default(15_000),
});

export type DatasourceSettings = z.output<typeof datasourceSettings>;

export function clientConfig({ url, timeout }: DatasourceSettings): ClientConfig {
  return {
    connectionString: url,
    connectionTimeoutMillis: timeout,
    query_timeout: timeout,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: 'waypost',
  };
}
