import './kafkajs-timer.patch.js';
import { log } from '@waypost/service';
import type { KafkaConfig } from 'kafkajs';
import type { KafkaSettings } from './kafka-settings.js';
import { saslOptions } from './sasl.js';

/** Retries are few, because the callers retry for ever, and say so once in the log. */
export function clientConfig({ bootstrapServers, timeout, tls, sasl }: KafkaSettings, clientId: string): KafkaConfig {
  return {
    clientId,
    brokers: bootstrapServers,
    ssl: tls.enabled && { ca: tls.caFile, cert: tls.certFile, key: tls.keyFile },
    sasl: sasl && saslOptions(sasl, timeout),
    connectionTimeout: timeout,
    authenticationTimeout: timeout,
    requestTimeout: timeout,
    retry: { retries: 2, initialRetryTime: 200 },
    logCreator: () => (entry) =>
      log[entry.log.message.startsWith('Crash') ? 'warn' : 'debug']({ kafka: entry.namespace }, entry.log.message),
  };
}
