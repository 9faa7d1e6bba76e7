import { z } from 'zod';
import { malformed, usage } from '../failure.js';
import { parseJson } from '../http/request.js';

const text = z.string('must be text');
export const auditEntry = z.looseObject(
  {
    at: z.iso.datetime({ offset: true, error: 'must be a time such as 2026-01-31T08:00:00Z' }),
    action: text,
    subject: text,
    bpId: text,
    messageId: text.optional(),
  },
  'must be an object',
);
export type AuditEntry = z.output<typeof auditEntry>;

const anyLine = z.looseObject({});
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
  const json = parseJson(line.slice(line.indexOf('{')), anyLine);
  if (!json)
    throw usage(`${place} seems to hold an audit entry, but is not one whole JSON object. Repair or remove it.`);
  if (json.msg !== undefined && json.msg !== 'audit') return undefined;
  const { data, error } = auditEntry.safeParse(json.msg ? json.entry : json);
  if (!data) throw malformed(`${place} seems to hold an audit entry`, error.issues);
  return data;
}

/** An entry that an earlier restore has put back is logged again, with `restoredBy`. */
function identityOf(entry: AuditEntry): string {
  const fields = Object.keys(entry).filter((field) => field !== 'restoredBy');
  return JSON.stringify(entry, fields.sort());
}
