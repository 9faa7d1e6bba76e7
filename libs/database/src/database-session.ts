import type { OnApplicationBootstrap, OnApplicationShutdown } from '@nestjs/common';
import { BackgroundLoops, CallerKey, FairSlots } from '@waypost/concurrency';
import { Client, escapeIdentifier } from 'pg';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';

const HEARTBEAT_MS = 3000;
/** The server ends the session of a replica that has frozen or been cut off, which frees its locks. */
const SILENCE_LIMIT = '15s';

interface Connection {
  client: Client;
  locks: Set<string>;
  /** One query at a time. */
  turns: FairSlots;
}

/** One lasting connection, for notifications and for the locks that choose one replica for a task. It reconnects. */
export class DatabaseSession implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly listeners = new Map<string, (payload: string) => void>();
  private readonly loop: { wake: () => void };
  private connection?: Connection;

  constructor(
    private readonly settings: DatasourceSettings,
    loops: BackgroundLoops,
  ) {
    this.loop = loops.add('the database session', HEARTBEAT_MS, () => this.keepAlive());
  }

  /** Call it before the application starts. Notifications sent while the connection is down are missed. */
  listen(channel: string, listener: (payload: string) => void): void {
    this.listeners.set(channel, listener);
  }

  /** Whether this replica has the task, taking it if it is free. Two may briefly both think so: tasks must bear that. */
  async leads(task: string): Promise<boolean> {
    const { connection } = this;
    if (!connection) return false;
    if (connection.locks.has(task)) return true;
    const [row] = await this.query(connection, 'SELECT pg_try_advisory_lock(hashtext($1)) AS locked', [
      `waypost ${task}`,
    ]);
    if (row?.locked) connection.locks.add(task);
    return connection.locks.has(task);
  }

  /** Lets another replica take a task that this one keeps failing at. */
  async resign(task: string): Promise<void> {
    const { connection } = this;
    if (connection?.locks.delete(task)) {
      await this.query(connection, 'SELECT pg_advisory_unlock(hashtext($1))', [`waypost ${task}`]);
    }
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.keepAlive().catch(() => false);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.connection?.client.end();
  }

  private async keepAlive(): Promise<void> {
    if (this.connection) await this.query(this.connection, 'SELECT 1');
    else await this.connect();
  }

  private async connect(): Promise<void> {
    const client = new Client(clientConfig(this.settings));
    const connection = { client, locks: new Set<string>(), turns: new FairSlots(1) };
    client.on('error', () => this.drop(connection));
    client.on('notification', ({ channel, payload = '' }) => this.listeners.get(channel)?.(payload));
    await client.connect();
    const listens = [...this.listeners.keys()].map((channel) => `LISTEN ${escapeIdentifier(channel)};`);
    await this.query(connection, `SET idle_session_timeout = '${SILENCE_LIMIT}'; ${listens.join(' ')}`);
    this.connection = connection;
  }

  private query(connection: Connection, text: string, values?: string[]): Promise<{ locked?: boolean }[]> {
    return connection.turns.run(CallerKey.task('session'), async () => {
      try {
        return (await connection.client.query<{ locked?: boolean }>(text, values)).rows;
      } catch (error) {
        this.drop(connection);
        throw error;
      }
    });
  }

  private drop(connection: Connection): void {
    if (this.connection === connection) this.connection = undefined;
    void connection.client.end();
    this.loop.wake();
  }
}
