import { isSnakeCase } from '@waypost/search-item-model';
import jsonata, { type Expression, type JsonataError } from 'jsonata';
import { snakeCaseOf } from './snake-case-of.js';

export type Fields = Record<string, string> | undefined;

export interface ProjectionJob {
  fields: Fields;
  /** JSON texts. */
  objects: string[];
}

/** `data` is JSON text. */
export type ProjectionResult = { data: string } | { fault: string };

/** A job is answered in part once its results have so many characters. */
export const JOB_CHARACTERS = 4_000_000;
export const charactersOf = (result: ProjectionResult): number => ('data' in result ? result.data.length : 0);

const compiled = new Map<string, Expression>();

class BadResult extends Error {}

export async function project(fields: Fields, object: string): Promise<ProjectionResult> {
  const input: unknown = JSON.parse(object);
  const data: Record<string, unknown> = {};
  let current = '';
  try {
    if (!fields) return { data: JSON.stringify(inSnakeCase(input, 1)) };
    for (const [name, source] of Object.entries(fields)) {
      current = ` ${name}`;
      const expression = compiled.get(source) ?? jsonata(source);
      compiled.set(source, expression);
      data[name] = inSnakeCase(await expression.evaluate(input), 2);
    }
    return { data: JSON.stringify(data) };
  } catch (error) {
    // JSONata's messages quote the object's values, so only its code is passed on.
    const { code = 'unknown', position = 0 } = error as Partial<JsonataError>;
    const cause = `fails at character ${position} with JSONata error ${code}${code.startsWith('T') ? ', a value of the wrong type' : ''}`;
    return { fault: `the field${current} ${error instanceof BadResult ? error.message : cause}` };
  }
}

/** The index takes snake_case at every level, also where an expression gives a part of the object as it is. */
function inSnakeCase(value: unknown, depth: number): unknown {
  if (typeof value === 'function' || (typeof value === 'number' && !Number.isFinite(value)))
    throw new BadResult('is not a JSON value');
  if (typeof value !== 'object' || value === null) return value;
  if (depth > 500) throw new BadResult('nests deeper than the limit of 500 levels');
  if (Array.isArray(value)) return value.map((item) => inSnakeCase(item, depth + 1));
  const members = new Map<string, unknown>();
  for (const [given, member] of Object.entries(value)) {
    const name = snakeCaseOf(given);
    if (!isSnakeCase(name) || members.has(name))
      throw new BadResult(
        `holds the name ${JSON.stringify(given.slice(0, 100))}, which has no snake_case form of its own`,
      );
    members.set(name, inSnakeCase(member, depth + 1));
  }
  return Object.fromEntries(members);
}
