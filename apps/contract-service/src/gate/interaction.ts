import type { MessageSchema, PartIncompatibility } from '@waypost/registry';
import { z } from 'zod';
import type { SchemaReference } from '../contracts/stored-schemas.js';

export const interaction = z.object({
  appName: z.string(),
  appVersion: z.string(),
  messageType: z.string(),
  messageTypeVersion: z.string(),
  topic: z.string(),
  role: z.enum(['CONSUMER', 'PRODUCER']),
});
export type Interaction = z.output<typeof interaction>;

export interface Contract extends Interaction, SchemaReference {
  typeKey: string;
  isCommand: boolean | null;
  branch: string | null;
}

export interface ContractWithSchema extends Contract {
  schema: MessageSchema;
}

/** Its key may differ from what it is compared with, so it counts as unknown. */
export function isIncomplete({ valueHash }: Contract): boolean {
  return valueHash === null;
}

export function placeOf({ part, location }: Pick<PartIncompatibility, 'part' | 'location'>): string {
  return part === 'key' ? `the key's ${location}` : location;
}

export function namesOf(apps: Pick<Interaction, 'appName' | 'appVersion'>[]): string {
  return [...new Set(apps.map(({ appName, appVersion }) => `${appName} ${appVersion}`))].join(', ');
}

export function interactionOf({
  appName,
  appVersion,
  messageType,
  messageTypeVersion,
  topic,
  role,
}: Interaction): Interaction {
  return { appName, appVersion, messageType, messageTypeVersion, topic, role };
}

/** An app can be its own counterpart: during a rolling update its two versions run side by side. */
export function areCounterparts(one: Contract, other: Contract): boolean {
  return one.role !== other.role && one.topic === other.topic && one.typeKey === other.typeKey;
}

export function isSameUse(one: Contract, other: Contract): boolean {
  return one.role === other.role && one.topic === other.topic && one.typeKey === other.typeKey;
}

/** For contracts of one type. An earlier release did not store this, and then any name but an event's may be a command's. */
export function isCommand(one: Contract, other: Contract): boolean {
  return one.isCommand ?? other.isCommand ?? !one.typeKey.endsWith('event');
}
