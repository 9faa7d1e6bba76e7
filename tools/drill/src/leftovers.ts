import { eventually, sql, type TestS3 } from '@waypost/testing';

const OWNED = `SELECT split_part(payload_key, ':', 2) AS name FROM (
  SELECT payload_key FROM outbound_message WHERE NOT swept UNION ALL SELECT payload_key FROM inbound_message) m WHERE payload_key IS NOT NULL`;

/** What a killed replica was writing stays for hours by design. This brings that time forward, and lets the sweep pass. */
export async function leftoversIn(databaseUrl: string, s3: TestS3): Promise<Record<string, number>> {
  const parts = await sql(
    databaseUrl,
    'SELECT FROM upload_part UNION ALL SELECT FROM resumable_upload WHERE NOT finished',
  );
  await sql(databaseUrl, 'UPDATE loose_payload SET sweep_after = now()');
  await eventually(
    'the sweep has passed',
    async () => (await sql(databaseUrl, 'SELECT FROM loose_payload LIMIT 1')).length === 0,
    300,
  );
  const owned = new Set((await sql(databaseUrl, OWNED)).map(({ name }) => name));
  return {
    'unfinished uploads and their parts': parts.length,
    'objects that belong to no message': (await s3.keys()).filter((key) => !owned.has(key.split('/').at(-1))).length,
  };
}
