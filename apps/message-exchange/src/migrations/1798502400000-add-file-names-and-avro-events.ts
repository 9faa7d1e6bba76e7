import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A column's default marks the messages that need an Avro event, so that those of the previous release get one too. */
export class AddFileNamesAndAvroEvents1798502400000 implements MigrationInterface {
  readonly name = 'AddFileNamesAndAvroEvents1798502400000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      INSERT INTO relay (event) VALUES ('received_avro'), ('sent_avro');

      CREATE FUNCTION next_avro_event_order() RETURNS bigint LANGUAGE plpgsql AS $$
      BEGIN
        RETURN (SELECT nextval('outbound_event_order') FROM relay WHERE event = 'sent_avro' AND configured);
      END $$;

      ALTER TABLE outbound_message ADD file_name text, ADD avro_event_order bigint;
      ALTER TABLE outbound_message ALTER avro_event_order SET DEFAULT next_avro_event_order();
      ALTER TABLE inbound_message ADD file_name text;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete every file name.'));
  }
}
