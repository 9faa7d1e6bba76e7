import { createHash } from 'node:crypto';
import type { OnApplicationShutdown } from '@nestjs/common';
import { log } from '@waypost/service';
import type { ClientBase, Pool, PoolClient } from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';
import { migrate, type Migrations } from './migrate.js';
import { asProblemIfOutage, isOutage } from './outage.js';

export interface DatabaseDefinition {
  entities: (new () => object)[];
  migrations: Migrations;
  /** Planner settings for every connection. */
  planner?: Record<string, string>;
}

/** SQL that each connection prepares once, and the type of the rows that it gives. */
export interface Statement<Row> {
  name: string;
  text: string;
  row?: Row;
}

export function statement<Row = never>(text: string): Statement<Row> {
  return { name: createHash('sha256').update(text).digest('base64url'), text };
}

/** The service's database. While it cannot be reached, every method throws a 503 problem. */
export class Database implements OnApplicationShutdown {
  private readonly pool: Pool;

  constructor(private readonly source: DataSource) {
    this.pool = (source.driver as DataSource['driver'] & { master: Pool }).master;
  }

  static async open(
    settings: DatasourceSettings,
    { entities, migrations, planner }: DatabaseDefinition,
  ): Promise<Database> {
    await migrate(settings, migrations);
    const onConnect = (client: ClientBase): Promise<void> => configure(client, settings.timeout, planner);
    const source = new DataSource({
      type: 'postgres',
      entities,
      installExtensions: false,
      poolErrorHandler: (error: unknown) => log.debug({ err: error }, 'an idle database connection ended'),
      extra: { ...clientConfig(settings), max: settings.poolSize, idleTimeoutMillis: 60_000, onConnect },
    });
    return new Database(await source.initialize());
  }

  /** Runs one prepared statement as a transaction of its own. */
  async run<Row>({ name, text }: Statement<Row>, values: unknown[] = []): Promise<Row[]> {
    try {
      return (await this.pool.query<Row & object>({ name, text, values })).rows;
    } catch (error) {
      throw asProblemIfOutage(error);
    }
  }

  /** Gives TypeORM's entity manager, on one connection. */
  async use<Result>(work: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    const runner = this.source.createQueryRunner();
    let client: PoolClient | undefined;
    try {
      client = (await runner.connect()) as PoolClient;
      return await work(runner.manager);
    } catch (error) {
      // After a time-out the connection may still be inside a transaction, which would swallow the next user's commit.
      if (isOutage(error) || runner.isTransactionActive) void client?.end();
      throw asProblemIfOutage(error);
    } finally {
      await runner.release();
    }
  }

  transaction<Result>(work: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.use((manager) => manager.transaction(work));
  }

  /** Lets several queries see one state of the database. */
  snapshot<Result>(work: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.use((manager) => manager.transaction('REPEATABLE READ', work));
  }

  async check(): Promise<void> {
    await this.run(statement('SELECT 1'));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
  }
}

/** Overrides the server's defaults where an answer of the service depends on them. */
async function configure(client: ClientBase, timeoutMs: number, planner: Record<string, string> = {}): Promise<void> {
  const settings = {
    default_transaction_isolation: 'read committed',
    statement_timeout: timeoutMs,
    idle_in_transaction_session_timeout: timeoutMs,
    jit: 'off',
    ...planner,
  };
  await client.query(
    `SELECT set_config(key, value, false) FROM json_each_text($1)
     UNION ALL SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`,
    [JSON.stringify(settings)],
  );
}
