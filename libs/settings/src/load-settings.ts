import type { z } from 'zod';
import { bind, isMapping } from './bind.js';
import { certificatePath } from './certificates.js';
import { expandEverywhere, expandWholeValues, type Environment, type Expand } from './placeholders.js';
import { leaves, nameOf, outline, variableOf, type SettingNode } from './schema-tree.js';
import { SettingsError } from './settings-error.js';
import { parseYaml, readSettingsFile } from './settings-file.js';
import { unknownVariables } from './unknown-variables.js';

/** The settings from the file that `SVC_CONFIG_FILE` names, if any, overridden by the environment. */
export function loadSettings<Settings>(schema: z.ZodType<Settings>, environment: Environment): Settings {
  const { SVC_CONFIG_FILE: file, NODE_EXTRA_CA_CERTS: authorities } = environment;
  // Only a warning, since a platform may set this variable for every process, whether or not it needs the file.
  const fault = authorities && certificatePath().safeParse(authorities).error?.issues[0]?.message;
  if (fault) process.emitWarning(`NODE_EXTRA_CA_CERTS ${fault}`);
  const yaml = file ? readSettingsFile(file) : '';
  // Only warnings too, since services may share their variables, and Kubernetes makes some from a Service's name.
  const unknown = unknownVariables(schema, yaml, environment);
  try {
    const settings = parseSettings(schema, yaml, environment);
    for (const warning of unknown) process.emitWarning(warning);
    return settings;
  } catch (error) {
    throw error instanceof SettingsError ? new SettingsError([error.message, ...unknown].join('; ')) : error;
  }
}

export function parseSettings<Settings>(schema: z.ZodType<Settings>, yaml: string, environment: Environment): Settings {
  const root = outline(schema);
  const overrides = leaves(root).filter(({ path }) => environment[variableOf(path)] !== undefined);
  const overridden = new Set(overrides.map(({ path }) => variableOf(path)));
  const inFile = expandEverywhere(environment);
  // A value that a variable replaces is not expanded, so its placeholders need not be set.
  const expand: Expand = (written, path, isExpression) =>
    overrides.some((override) => override.path.every((key, index) => key === path[index]))
      ? written
      : inFile(written, path, isExpression);
  let given: unknown = bind(root, underPrefix(parseYaml(yaml, 'The settings file')), [], expand) ?? {};
  for (const { path, node } of overrides) {
    const variable = variableOf(path);
    const value = fromVariable(variable, environment[variable] ?? '', node);
    given = withValue(given, path, bind(node, value, path, expandWholeValues(environment)));
  }

  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => {
    const variable = variableOf(path);
    return `${nameOf(path)}${overridden.has(variable) ? ` (from ${variable})` : ''} ${message}`;
  });
  throw new SettingsError(faults.join('; '));
}

/** The name of every setting in a schema, such as `svc.server.port`. */
export function settingNames(schema: z.ZodType): string[] {
  return leaves(outline(schema)).map(({ path }) => nameOf(path));
}

function underPrefix(document: unknown): unknown {
  if (document === undefined) return {};
  if (!isMapping(document)) throw new SettingsError('The settings file must be a YAML mapping that starts with svc:');
  const entries = Object.entries(document).flatMap(([key, value]): [string, unknown][] => {
    if (/^svc\./i.test(key)) return [[key.slice('svc.'.length), value]];
    if (key.toLowerCase() !== 'svc')
      throw new SettingsError(`${JSON.stringify(key)} is not a known setting: all are under svc`);
    if (value !== null && !isMapping(value)) throw new SettingsError('svc must be a mapping of settings, not a value');
    return Object.entries(value ?? {});
  });
  const twice = entries.find(([key], index) => entries.findIndex(([other]) => other === key) < index);
  if (twice) throw new SettingsError(`svc.${twice[0]} is set twice`);
  return Object.fromEntries(entries);
}

function fromVariable(variable: string, value: string, node: SettingNode): unknown {
  const structured = node.kind !== 'value' && /^\s*(\{|\[\s*["{\]])/.test(value);
  return structured ? parseYaml(value, variable) : value;
}

function withValue(target: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (value === undefined && target === undefined) return undefined;
  const group = isMapping(target) ? target : {};
  return { ...group, [key]: withValue(group[key], rest, value) };
}
