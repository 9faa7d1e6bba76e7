import type { Act, AuditEntry, Message } from './tracking.js';

export const titleOf = (name: string): string => name.slice(0, 1) + name.slice(1).toLowerCase().replaceAll('_', ' ');
export const figure = (number: number): string => number.toLocaleString('en');

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 4);
  return `${figure(Number((size / 1000 ** power).toFixed(1)))} ${['bytes', 'kB', 'MB', 'GB', 'TB'][power] ?? ''}`;
}

/** What people know a message by. */
export function nameOf({ partnerExternalReference, fileName, messageId }: Message): string {
  return partnerExternalReference ?? fileName ?? messageId;
}

export function actorOf({ subject, name }: Partial<Act>): string | undefined {
  return name && subject && name !== subject ? `${name} (${subject})` : (name ?? subject);
}

export function deedOf({ action, maxInboundBytes, messageTypes, until = '' }: AuditEntry): string {
  const deeds: Record<string, string> = {
    QUOTA_SET: maxInboundBytes === undefined ? 'Quota lifted' : `Quota set to ${bytes(maxInboundBytes)}`,
    TYPES_SET: messageTypes ? `Types limited to ${messageTypes.join(', ') || 'none'}` : 'All types allowed',
    DESCRIBED: 'Name or contact changed',
    EXTENDED: `Extended until ${until.slice(0, 16).replace('T', ' ')} UTC`,
    REDELIVERED: 'Delivered again',
    RESCANNED: 'Asked to be scanned again or released',
  };
  return deeds[action] ?? titleOf(action);
}
