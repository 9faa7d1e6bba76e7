import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateMailboxes1798156800000 implements MigrationInterface {
  readonly name = 'CreateMailboxes1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE mailbox (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        bp_id text COLLATE "C" NOT NULL UNIQUE,
        last_position bigint NOT NULL
      ) WITH (fillfactor = 50);

      CREATE SEQUENCE outbound_event_order;
      CREATE TABLE outbound_message (
        mailbox_id bigint NOT NULL,
        message_id uuid NOT NULL,
        position bigint NOT NULL,
        sent_at timestamptz NOT NULL,
        expires_at timestamptz NOT NULL,
        size bigint NOT NULL,
        event_order bigint,
        event_id uuid,
        swept boolean NOT NULL DEFAULT false,
        message_type text NOT NULL,
        content_type text NOT NULL,
        topic_name text COLLATE "C" NOT NULL,
        group_id text COLLATE "C",
        partner_topic text COLLATE "C",
        partner_external_reference text COLLATE "C",
        metadata text,
        traceparent text,
        sha256 bytea NOT NULL,
        payload_key text,
        payload bytea,
        PRIMARY KEY (mailbox_id, message_id),
        CHECK (swept OR (payload IS NULL) <> (payload_key IS NULL))
      );
      CREATE UNIQUE INDEX outbound_by_position ON outbound_message (mailbox_id, position) WHERE NOT swept;
      CREATE INDEX outbound_by_topic ON outbound_message (mailbox_id, topic_name, position) WHERE NOT swept;
      CREATE INDEX outbound_by_group ON outbound_message (mailbox_id, group_id, position)
        WHERE NOT swept AND group_id IS NOT NULL;
      CREATE INDEX outbound_by_partner_topic ON outbound_message (mailbox_id, partner_topic, position)
        WHERE NOT swept AND partner_topic IS NOT NULL;
      CREATE INDEX outbound_by_reference ON outbound_message (mailbox_id, partner_external_reference, position)
        WHERE NOT swept AND partner_external_reference IS NOT NULL;
      CREATE INDEX outbound_by_expiry ON outbound_message (swept, expires_at);
      CREATE INDEX outbound_by_event ON outbound_message (event_order) WHERE event_order IS NOT NULL;

      CREATE TABLE inbound_message (
        message_id uuid PRIMARY KEY,
        received_at timestamptz NOT NULL,
        expires_at timestamptz,
        size bigint NOT NULL,
        scan_due_at timestamptz,
        scan_claim uuid,
        scan_failures integer NOT NULL DEFAULT 0,
        swept boolean NOT NULL DEFAULT false,
        threat_found boolean NOT NULL DEFAULT false,
        scan_status text NOT NULL,
        feed_positions bigint[] NOT NULL,
        bp_id text COLLATE "C" NOT NULL,
        message_type text NOT NULL,
        content_type text NOT NULL,
        partner_topic text,
        partner_external_reference text,
        traceparent text,
        sha256 bytea NOT NULL,
        payload_key text,
        payload bytea,
        CHECK (swept OR (payload IS NULL) <> (payload_key IS NULL))
      );
      CREATE INDEX inbound_by_expiry ON inbound_message (swept, expires_at);
      CREATE INDEX inbound_by_scan ON inbound_message ((payload_key IS NULL), scan_due_at) WHERE scan_due_at IS NOT NULL;

      CREATE TABLE feed (
        id boolean PRIMARY KEY DEFAULT true CHECK (id),
        name text NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
        last_position bigint NOT NULL
      );
      INSERT INTO feed (last_position) VALUES (0);

      CREATE TABLE feed_entry (
        position bigint PRIMARY KEY,
        announced_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        event_id uuid NOT NULL DEFAULT gen_random_uuid(),
        message_id uuid NOT NULL,
        bp_id text COLLATE "C" NOT NULL,
        message_type text COLLATE "C" NOT NULL,
        scan_status text NOT NULL
      );
      CREATE INDEX feed_by_partner ON feed_entry (bp_id, position);
      CREATE INDEX feed_by_type ON feed_entry (message_type, position);

      CREATE TABLE relay (
        event text PRIMARY KEY,
        position bigint NOT NULL DEFAULT 0,
        configured boolean NOT NULL DEFAULT false
      );
      INSERT INTO relay (event) VALUES ('received'), ('sent');

      CREATE TABLE loose_payload (
        key text PRIMARY KEY,
        abandoned boolean NOT NULL DEFAULT false,
        sweep_after timestamptz NOT NULL
      );
      CREATE INDEX loose_by_sweep ON loose_payload (sweep_after);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete every message.'));
  }
}
