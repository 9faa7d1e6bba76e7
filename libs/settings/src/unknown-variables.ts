import { closest } from 'fastest-levenshtein';
import type { z } from 'zod';
import type { Environment } from './placeholders.js';
import { leaves, outline, variableOf } from './schema-tree.js';

/** A sentence for each `SVC_` variable that is no setting, and that no placeholder in the file or in a variable names. */
export function unknownVariables(schema: z.ZodType, yaml: string, environment: Environment): string[] {
  const known = ['SVC_CONFIG_FILE', ...leaves(outline(schema)).map(({ path }) => variableOf(path))];
  const written = [yaml, ...known.map((name) => environment[name])].join('\n');
  const placeholders = Array.from(written.matchAll(/\$\{\s*([\w.-]+)/g), ([, name]) => name);
  return Object.keys(environment)
    .filter((name) => /^SVC_/i.test(name) && !known.includes(name) && !placeholders.includes(name))
    .map(
      (name) =>
        `${name} is not a setting of this service, and is ignored. The nearest is ${closest(name.toUpperCase(), known)}`,
    );
}
