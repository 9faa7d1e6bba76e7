import { z } from 'zod';
import { layersOf, nameOf } from './schema-tree.js';
import { durationText } from './values.js';

export interface SettingDescription {
  name: string;
  /** As an operator would write it. */
  default?: string;
  /** Whether the service cannot start without it. */
  required: boolean;
  meaning?: string;
}

/** What a schema says about each of its settings. */
export function describeSettings(
  schema: z.core.$ZodType,
  path: string[] = [],
  isOptional = false,
): SettingDescription[] {
  const layers = layersOf(schema);
  const mayBeLeftOut = isOptional || layers.some((layer) => layer instanceof z.ZodOptional);
  const core = layers.at(-1);
  if (core instanceof z.ZodObject) {
    const members = Object.entries<z.core.$ZodType>(core.shape);
    return members.flatMap(([key, member]) => describeSettings(member, [...path, key], mayBeLeftOut));
  }
  const notes = layers.map((layer) => z.globalRegistry.get(layer));
  const value: unknown = layers.find((layer) => layer instanceof z.ZodDefault || layer instanceof z.ZodPrefault)?.def
    .defaultValue;
  const text =
    notes.some((note) => note?.isDuration) && typeof value === 'number'
      ? durationText(value)
      : [value].flat().join(', ');
  const meaning = notes.find((note) => note?.description)?.description;
  return [{ name: nameOf(path), default: text || undefined, required: !mayBeLeftOut && value === undefined, meaning }];
}
