import { nameOf, type SettingNode } from './schema-tree.js';
import { SettingsError } from './settings-error.js';

type Group = Extract<SettingNode, { kind: 'group' }>;
type Path = readonly (string | number)[];

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Brings what the operator wrote into the shape of the schema. Keys match whatever their letter case, dashes and
 * underscores, `a.b: 1` is `a: {b: 1}`, and an empty value is no value.
 */
export function bind(node: SettingNode, written: unknown, path: Path): unknown {
  if (written === null || written === undefined || written === '') return undefined;
  if (node.kind === 'group') return bindGroup(node, written, path);
  if (node.kind === 'map' && !isMapping(written)) throw new SettingsError(`${nameOf(path)} must be a mapping`);
  if (node.kind !== 'list') return written;

  const items: unknown = typeof written === 'string' ? commaSeparated(written) : written;
  if (!Array.isArray(items)) throw new SettingsError(`${nameOf(path)} must be a list`);
  return items.map((item, index) => bind(node.item, item, [...path, index]));
}

function commaSeparated(written: string): string[] {
  return written
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

function bindGroup(group: Group, written: unknown, path: Path): unknown {
  if (!isMapping(written)) throw new SettingsError(`${nameOf(path)} must be a mapping of settings, not a value`);
  let bound: unknown = {};
  for (const [dotted, value] of Object.entries(written)) {
    const [head = '', ...rest] = dotted.split('.');
    const match = [...group.members].find(([key]) => simplified(key) === simplified(head));
    if (!match) throw new SettingsError(`${nameOf(path)}.${dotted.replace(/\s+/g, ' ')} is not a known setting`);
    const [key, member] = match;
    const nested = rest.length > 0 ? { [rest.join('.')]: value } : value;
    bound = combine(bound, { [key]: bind(member, nested, [...path, key]) }, path);
  }
  return bound;
}

function simplified(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '');
}

function combine(first: unknown, second: unknown, path: Path): unknown {
  if (first === undefined || second === undefined) return first ?? second;
  if (!isMapping(first) || !isMapping(second)) throw new SettingsError(`${nameOf(path)} is set twice`);
  const keys = new Set([...Object.keys(first), ...Object.keys(second)]);
  return Object.fromEntries([...keys].map((key) => [key, combine(first[key], second[key], [...path, key])]));
}
