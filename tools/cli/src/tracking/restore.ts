import { z } from 'zod';
import { TRACKING_API } from '../exchange/routes.js';
import { Failure, usage } from '../failure.js';
import { withJson, type Client } from '../http/client.js';
import { readInputText } from '../input-file.js';
import { output } from '../output.js';
import { entriesIn, type AuditEntry } from './audit-entries.js';

const MAX_FILE_BYTES = 400_000_000;

const answer = z.object({ outcome: z.enum(['APPLIED', 'NOTED', 'TOO_LATE']) });

/** One entry after the other, since a later one may undo an earlier one. It can be repeated. */
export async function restoreAudit(client: Client, file: string, from: Date): Promise<void> {
  const all = entriesIn(readInputText(file, MAX_FILE_BYTES), file);
  if (all.length === 0)
    throw usage(`${file} has no audit entry. Give the exchange's log, or what audit --json printed.`);
  const entries = all.filter(({ at }) => new Date(at) >= from);
  const counts = { APPLIED: 0, NOTED: 0, TOO_LATE: 0, REFUSED: 0 };
  for (const entry of entries) {
    const outcome = await restore(client, entry);
    counts[outcome]++;
    if (outcome === 'TOO_LATE')
      output.result(
        { outcome, entry },
        `TOO_LATE: ${nameOf(entry)}. The message has ${entry.action === 'EXTENDED' ? 'expired' : 'been sent'} since the restore.`,
      );
  }
  const { APPLIED: applied, NOTED: noted, TOO_LATE: tooLate, REFUSED: refused } = counts;
  output.result(
    { entries: entries.length, applied, noted, tooLate, refused },
    `Entries since ${from.toISOString()}: ${entries.length}. Applied: ${applied}. Only noted: ${noted}. Too late: ${tooLate}. Refused: ${refused}.`,
  );
}

/** An entry that the exchange finds fault with must not keep the later erasures from being applied. */
async function restore(client: Client, entry: AuditEntry): Promise<z.output<typeof answer>['outcome'] | 'REFUSED'> {
  try {
    return (await client.get(`${TRACKING_API}/audit/restoration`, withJson('POST', entry), answer)).outcome;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const message = `${nameOf(entry)}: ${error.message}`;
    if (error.http?.status !== 400)
      throw error.reworded(`${message}. Nothing after it was applied, so run this again.`);
    output.fail(error.reworded(message));
    return 'REFUSED';
  }
}

function nameOf({ action, at, bpId, messageId }: AuditEntry): string {
  return `${action} at ${at}, ${messageId ? `message ${messageId} of ` : ''}the partner ${bpId}`;
}
