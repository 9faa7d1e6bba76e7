import { compareMessages, RegistryFault, type MessageSchema } from '@waypost/registry';
import { nameOf, versionOf } from './message-types.js';
import type { Finding, NewVersion } from './rules.js';

/** Whether the new version must read the earlier one, and whether the earlier one must read it. */
const MODES = new Map([
  ['BACKWARD', { reads: true, isRead: false }],
  ['FORWARD', { reads: false, isRead: true }],
  ['FULL', { reads: true, isRead: true }],
  ['NONE', { reads: false, isRead: false }],
]);

/** Where a new version does not keep what its `compatibilityMode` promises. */
export function breachesOfMode({ type, version }: NewVersion): Finding[] {
  const { entry, schema } = version;
  const previous = type.versions[type.versions.indexOf(version) - 1];
  if (!previous) return [];
  const say = (message: string): Finding => ({
    ...type.descriptor.placeOf(entry),
    message: `${nameOf(type, version)} ${message}`,
  });
  const mode = MODES.get(entry.compatibilityMode ?? '');
  if (!mode) return [say(`needs a compatibilityMode, one of ${[...MODES.keys()].join(', ')}.`)];
  const { compatibleVersion = previous.entry.version } = entry;
  const other = versionOf(type, compatibleVersion);
  if (!other || other === version)
    return [say(`has the compatibleVersion ${compatibleVersion}, which is no other version.`)];
  if (schema instanceof RegistryFault || !(mode.reads || mode.isRead)) return [];
  if (other.schema instanceof RegistryFault)
    return [say(`cannot be compared with ${compatibleVersion}, which is unreadable.`)];

  const tell = (reader: MessageSchema, writer: MessageSchema, what: string): Finding[] =>
    compareMessages(reader, writer).map(({ part, message }) =>
      say(
        `is marked ${entry.compatibilityMode ?? ''}, but its ${part} ${what} that of ${compatibleVersion}. ${message}`,
      ),
    );
  return [
    ...(mode.reads ? tell(schema, other.schema, 'cannot read') : []),
    ...(mode.isRead ? tell(other.schema, schema, 'cannot be read with') : []),
  ];
}
