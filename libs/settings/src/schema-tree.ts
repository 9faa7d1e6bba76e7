import { z } from 'zod';

/** The outline of a settings schema: what is a group, what a list and what a single value. */
export type SettingNode =
  | { kind: 'group'; members: Map<string, SettingNode> }
  | { kind: 'list'; item: SettingNode }
  | { kind: 'map' }
  | { kind: 'value' };

/** A schema and what it wraps, from the outside in. */
export function layersOf(schema: z.core.$ZodType): z.core.$ZodType[] {
  if (schema instanceof z.ZodPipe) return [schema, ...layersOf(schema.in)];
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return isWrapper ? [schema, ...layersOf(schema.unwrap())] : [schema];
}

export function outline(schema: z.core.$ZodType): SettingNode {
  const core = layersOf(schema).at(-1);
  if (core instanceof z.ZodObject) {
    const members = Object.entries<z.core.$ZodType>(core.shape);
    return { kind: 'group', members: new Map(members.map(([key, member]) => [key, outline(member)])) };
  }
  if (core instanceof z.ZodArray) return { kind: 'list', item: outline(core.element) };
  return { kind: core instanceof z.ZodRecord ? 'map' : 'value' };
}

/** Every setting below a node, with the keys that lead to it. */
export function leaves(node: SettingNode, path: string[] = []): { path: string[]; node: SettingNode }[] {
  if (node.kind !== 'group') return [{ path, node }];
  return [...node.members].flatMap(([key, member]) => leaves(member, [...path, key]));
}

/** `['dataDir']` is `svc.data-dir` to the operator. */
export function nameOf(path: readonly PropertyKey[]): string {
  const parts = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return `.${String(key).replace(/(?<=[a-z\d])[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  });
  return `svc${parts.join('')}`;
}

export function variableOf(path: readonly PropertyKey[]): string {
  return nameOf(path).toUpperCase().replace(/[.-]/g, '_');
}
