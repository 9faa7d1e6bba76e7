import { setTimeout as sleep } from 'node:timers/promises';
import type { OnApplicationShutdown } from '@nestjs/common';
import { Batcher, CallerKey, FairSlots } from '@waypost/concurrency';
import { log } from '@waypost/service';
import type { ClientBase, PoolClient } from 'pg';
import { DataSource, type DataSourceOptions, type EntityManager, type QueryRunner } from 'typeorm';
import { Backend } from './backend.js';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';
import { migrate, type Migrations } from './migrate.js';
import { databaseUnavailable, isFaultOfStatement, isLockTimeout, isOutage, isUnanswered } from './outage.js';
import type { Statement } from './statement.js';

export interface DatabaseDefinition {
  entities: DataSourceOptions['entities'];
  migrations: Migrations;
  /** Whether the service needs a `DatabaseSession`, and so cannot work behind a pooler that shares sessions. */
  session?: boolean;
}

type Work<Result> = (manager: EntityManager) => Promise<Result>;

/** Without the right to see them both columns are null, and only the connection's own answer ends the wait. */
const BACKEND = `SELECT wait_event_type = 'Client' AS idle, wait_event AS event FROM pg_stat_activity WHERE pid = $1`;
const WRITES = CallerKey.task('writes');
const BACKEND_CHECK_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The service's database. While it cannot be reached, every method throws a 503 problem. */
export class Database implements OnApplicationShutdown {
  /** Commits can hang, as when a synchronous standby is away, so a third of the pool is kept for reads. */
  private readonly writers: FairSlots;

  private constructor(
    private readonly source: DataSource,
    private readonly settings: DatasourceSettings,
    private readonly backends: WeakMap<ClientBase, Backend>,
  ) {
    this.writers = new FairSlots(settings.poolSize - Math.max(1, Math.floor(settings.poolSize / 3)), {
      longestWaitMs: settings.timeout,
      refusal: () => databaseUnavailable(new Error('Every connection for writes stayed busy.')),
    });
  }

  static async open(settings: DatasourceSettings, definition: DatabaseDefinition): Promise<Database> {
    await migrate(settings, definition.migrations, definition.session ?? false);
    const backends = new WeakMap<ClientBase, Backend>();
    const onConnect = async (client: ClientBase): Promise<void> => {
      backends.set(client, await Backend.setUp(client, settings.timeout));
    };
    const source = new DataSource({
      type: 'postgres',
      entities: definition.entities,
      installExtensions: false,
      poolErrorHandler: (error: unknown) => log.debug({ err: error }, 'an idle database connection ended'),
      extra: { ...clientConfig(settings), max: settings.poolSize, idleTimeoutMillis: 60_000, onConnect },
    });
    return new Database(await source.initialize(), settings, backends);
  }

  /** Runs one prepared statement as a transaction of its own. */
  async run<Values extends unknown[], Row>(
    { name, text, ...kind }: Statement<Values, Row>,
    ...values: NoInfer<Values>
  ): Promise<Row[]> {
    return (await this.onConnection(kind, (_, client) => client.query<Row & object>({ name, text, values }))).rows;
  }

  /** Lets concurrent requests share statements. `run` gives one result for each item, in their order. */
  batcher<Item, Result>(
    run: (items: Item[]) => Promise<Result[]>,
    { maxItems = 128, concurrency = 2 } = {},
  ): Batcher<Item, Result> {
    return new Batcher(run, {
      maxItems,
      concurrency,
      maxWaitMs: this.settings.timeout,
      isFaultOfItem: isFaultOfStatement,
    });
  }

  /** Gives TypeORM's entity manager, on one connection, for queries that change nothing. */
  read<Result>(work: Work<Result>): Promise<Result> {
    return this.onConnection({ writes: false }, work);
  }

  /** Each statement commits by itself. */
  write<Result>(work: Work<Result>): Promise<Result> {
    return this.onConnection({ writes: true }, work);
  }

  transaction<Result>(work: Work<Result>): Promise<Result> {
    return this.write((manager) => manager.transaction(work));
  }

  /** Lets several queries see one state of the database. */
  snapshot<Result>(work: Work<Result>): Promise<Result> {
    return this.read((manager) => manager.transaction('REPEATABLE READ', work));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
  }

  private async onConnection<Result>(
    { writes, indexesOnly = false }: { writes: boolean; indexesOnly?: boolean },
    work: (manager: EntityManager, client: PoolClient) => Promise<Result>,
  ): Promise<Result> {
    if (writes) await this.writers.acquire(WRITES);
    const runner = this.source.createQueryRunner();
    let client: PoolClient | undefined;
    try {
      client = (await runner.connect()) as PoolClient;
      await this.backends.get(client)?.switchPlanner(indexesOnly);
      const result = await work(runner.manager, client);
      await this.release(runner, writes);
      return result;
    } catch (error) {
      void this.releaseAfter(error, runner, client, writes);
      throw !client || isOutage(error) ? databaseUnavailable(error) : error;
    }
  }

  private async releaseAfter(error: unknown, runner: QueryRunner, client?: PoolClient, writes = false): Promise<void> {
    if (client && writes && isUnanswered(error)) await this.waitForBackendOf(client);
    // After a time-out the connection may still be inside a transaction, which would swallow the next user's commit.
    if ((isOutage(error) && !isLockTimeout(error)) || runner.isTransactionActive) void client?.end();
    await this.release(runner, writes);
  }

  private release(runner: QueryRunner, writes: boolean): Promise<void> {
    if (writes) this.writers.release(WRITES);
    return runner.release();
  }

  /**
   * A backend that waits for a synchronous standby does not notice that its connection has closed, so a new connection
   * in its place would be one more than the pool's size. Ending it is no way out: that would show readers a commit
   * that the standby lacks. So this waits until the connection answers or breaks, or another one shows that the backend
   * is idle or gone.
   */
  private async waitForBackendOf(client: PoolClient): Promise<void> {
    const pid = this.backends.get(client)?.pid;
    const [settled, next] = [new AbortController(), { text: 'SELECT', query_timeout: LONGEST_TIMER_MS }];
    client.query(next).then(
      () => settled.abort(),
      () => settled.abort(),
    );
    for (let logged = false; !settled.signal.aborted;) {
      const [backend] = await this.read((manager) =>
        manager.query<{ idle?: boolean; event?: string }[]>(BACKEND, [pid]),
      ).catch(() => [{ idle: false, event: undefined }]);
      if (!backend || backend.idle) return;
      if (backend.event === 'SyncRep' && !logged) log.warn({ pid }, 'a commit waits for a synchronous standby');
      logged ||= backend.event === 'SyncRep';
      await sleep(BACKEND_CHECK_MS, undefined, { ref: false });
    }
  }
}
