import { findIncompatibilities, type Incompatibility, type Schema } from '@waypost/avro';
import { compareMessages, type MessageSchema, type PartIncompatibility } from '@waypost/registry';
import { z } from 'zod';
import type { SchemaReference } from '../contracts/stored-schemas.js';
import type { Role } from '../names.js';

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

/** Compares each pair of schemas once. It lives for one request, since verdicts are not kept. */
export class Comparisons {
  private readonly byReader = new Map<Schema, Map<Schema, Incompatibility[]>>();

  /** What goes wrong between a contract and a counterpart that has `schema`. */
  against(contract: { role: Role; schema: MessageSchema }, schema: MessageSchema): PartIncompatibility[] {
    const [reader, writer] = contract.role === 'CONSUMER' ? [contract.schema, schema] : [schema, contract.schema];
    return compareMessages(reader, writer, this.compare);
  }

  has({ role, schema: own }: { role: Role; schema: MessageSchema }, other: MessageSchema): boolean {
    const [reader, writer] = role === 'CONSUMER' ? [own, other] : [other, own];
    return this.byReader.get(reader.value)?.has(writer.value) ?? false;
  }

  private readonly compare = (reader: Schema, writer: Schema): Incompatibility[] => {
    const byWriter = this.byReader.get(reader) ?? new Map<Schema, Incompatibility[]>();
    const found = byWriter.get(writer) ?? findIncompatibilities(reader, writer);
    this.byReader.set(reader, byWriter.set(writer, found));
    return found;
  };
}
