import { createRequire } from 'node:module';
import { log } from '@waypost/service';
import type { KafkaConfig, SASLOptions } from 'kafkajs';
import type { KafkaSettings } from './kafka-settings.js';

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// kafkajs 2.2.4 re-arms a 1 ms timer for ever on each connection, even when no request is queued.
const queue = (createRequire(import.meta.url)('kafkajs/src/network/requestQueue') as { prototype: RequestQueue })
  .prototype;
const scheduleCheck = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** Retries are few, because the callers retry for ever, and say so once in the log. */
export function clientConfig({ bootstrapServers, timeout, tls, sasl }: KafkaSettings, clientId: string): KafkaConfig {
  return {
    clientId,
    brokers: bootstrapServers,
    ssl: tls.enabled && { ca: tls.caFile, cert: tls.certFile, key: tls.keyFile },
    sasl: sasl as SASLOptions | undefined,
    connectionTimeout: timeout,
    authenticationTimeout: timeout,
    requestTimeout: timeout,
    retry: { retries: 2, initialRetryTime: 200 },
    logCreator: () => (entry) =>
      log[entry.log.message.startsWith('Crash') ? 'warn' : 'debug']({ kafka: entry.namespace }, entry.log.message),
  };
}
