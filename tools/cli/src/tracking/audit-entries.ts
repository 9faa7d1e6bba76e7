import { z } from 'zod';
import { usage } from '../failure.js';
import { parseJson } from '../http/request.js';

export const auditEntry = z.looseObject({
  at: z.iso.datetime({ offset: true }),
  action: z.string(),
  subject: z.string(),
  bpId: z.string(),
  messageId: z.string().optional(),
});
export type AuditEntry = z.output<typeof auditEntry>;

const logLine = z.object({ msg: z.string(), entry: z.unknown().optional() });
/** Also matches inside a JSON string, where a log collector may have put the line. */
const LOOKS_LIKE_ENTRY = /"msg\\*":\s*\\*"audit\\*"|"action\\*":/;

/** The entries in the exchange's log or in a saved list, oldest first and each once. */
export function entriesIn(text: string, file: string): AuditEntry[] {
  const entries = new Map<string, AuditEntry>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const entry = LOOKS_LIKE_ENTRY.test(line) && entryIn(line, `${file}, line ${index + 1}`);
    if (entry) entries.set(identityOf(entry), entry);
  }
  return [...entries.values()].sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

/** An entry that cannot be read is refused, since passing over an erasure would leave its payload revived. */
function entryIn(line: string, place: string): AuditEntry | undefined {
  // kubectl and docker can put a name and a time before each line.
  const json = line.slice(line.indexOf('{'));
  const logged = parseJson(json, logLine);
  if (logged && logged.msg !== 'audit') return undefined;
  const entry = logged ? auditEntry.safeParse(logged.entry).data : parseJson(json, auditEntry);
  if (entry) return entry;
  throw usage(`${place} seems to hold an audit entry, but not as one whole JSON object. Repair or remove that line.`);
}

/** An entry that an earlier restore has put back is logged again, with `restoredBy`. */
function identityOf(entry: AuditEntry): string {
  const fields = Object.keys(entry).filter((field) => field !== 'restoredBy');
  return JSON.stringify(entry, fields.sort());
}
