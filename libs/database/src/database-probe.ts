import type { OnApplicationShutdown } from '@nestjs/common';
import { log, type Readiness } from '@waypost/service';
import pg from 'pg';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';
import { databaseUnavailable } from './outage.js';

/** Asks on a connection of its own, so that a busy pool is not taken for a database that is down. */
export class DatabaseProbe implements Readiness, OnApplicationShutdown {
  private readonly pool: pg.Pool;
  private underWay?: Promise<unknown>;

  constructor(settings: DatasourceSettings) {
    this.pool = new pg.Pool({ ...clientConfig(settings), max: 1, idleTimeoutMillis: 60_000 });
    this.pool.on('error', (err) => log.debug({ err }, 'the connection for readiness ended'));
  }

  async check(): Promise<void> {
    this.underWay ??= this.pool.query('SELECT 1').finally(() => (this.underWay = undefined));
    await this.underWay.catch((cause: unknown) => Promise.reject(databaseUnavailable(cause)));
  }

  onApplicationShutdown(): Promise<void> {
    return this.pool.end();
  }
}
