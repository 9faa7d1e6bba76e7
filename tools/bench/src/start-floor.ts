import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, Program, scratchFolder, sql } from '@waypost/testing';

/** The floor gets a copy of the exchange's messages, in a table with only the two indexes that it needs. */
export async function startFloor(databaseUrl: string): Promise<{ url: string; program: Program }> {
  await sql(
    databaseUrl,
    `CREATE TABLE floor (position bigserial, bp_id text COLLATE "C", message_id uuid, message_type text, payload bytea, status text, PRIMARY KEY (bp_id, message_id));
     CREATE INDEX ON floor (bp_id, position);
     INSERT INTO floor (bp_id, message_id, message_type, payload)
     SELECT bp_id, message_id, message_type, payload FROM outbound_message JOIN mailbox ON id = mailbox_id ORDER BY position;
     ANALYZE floor`,
  );
  const [port, script] = [await freePort(), fileURLToPath(new URL('floor.ts', import.meta.url))];
  const program = new Program('the floor', [
    process.execPath,
    '--import',
    'tsx',
    script,
    String(port),
    databaseUrl,
    join(scratchFolder(), 'upload'),
  ]);
  await program.until(() => program.output.includes('listening'));
  return { url: `http://127.0.0.1:${port}`, program };
}
