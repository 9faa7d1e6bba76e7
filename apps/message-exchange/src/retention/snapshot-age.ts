import { Injectable } from '@nestjs/common';
import { Database, readStatement } from '@waypost/database';
import { orNothing } from '@waypost/service';
import { Gauge } from 'prom-client';

/** Every user may see these columns of other sessions. A standby that sends feedback has no database, and autovacuum no user. */
const OLDEST_SNAPSHOT = readStatement<[], { age: number }>(
  'oldest-snapshot',
  `
  SELECT coalesce(max(age(xmin)), 0) AS age FROM (
    SELECT unnest(ARRAY[backend_xmin, backend_xid]) AS xmin FROM pg_stat_activity
    WHERE coalesce(datname, current_database()) = current_database() AND usesysid IS NOT NULL
    UNION ALL SELECT xmin FROM pg_replication_slots) held`,
  { indexesOnly: false },
);

/** While a snapshot is open, PostgreSQL keeps every version of the counters, and each write has to pass them all. */
@Injectable()
export class SnapshotAge {
  constructor(database: Database) {
    new Gauge({
      name: 'exchange_oldest_snapshot_age_transactions',
      help: "Transactions since the database's oldest open snapshot was taken.",
      async collect() {
        this.set((await orNothing(database.run(OLDEST_SNAPSHOT)))?.[0]?.age ?? NaN);
      },
    });
  }
}
