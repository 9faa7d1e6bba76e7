import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class IndexAvroEvents1798502400001 implements MigrationInterface {
  readonly name = 'IndexAvroEvents1798502400001';
  readonly transaction = false;

  up(runner: QueryRunner): Promise<void> {
    const definition = 'outbound_message (avro_event_order) WHERE avro_event_order IS NOT NULL';
    return createIndexConcurrently(runner, 'outbound_by_avro_event', definition);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The relay of Avro events cannot do without this index.'));
  }
}
