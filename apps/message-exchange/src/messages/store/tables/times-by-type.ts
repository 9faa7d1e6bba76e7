import type { Settings } from '../../../settings.js';

type Own = Settings['messageexchange'];

/** A span of time that each message type may have its own value for, as the parameter of a statement. */
export type TimeByType = string;

function byType(
  { messageTypes }: Own,
  usual: number | undefined,
  of: (type: Own['messageTypes'][number]) => number | undefined,
): TimeByType {
  const types = Object.fromEntries(messageTypes.map((type) => [type.name, of(type)]));
  const shortest = Math.min(...[usual, ...Object.values(types)].filter((ms) => ms !== undefined));
  return JSON.stringify({ usual, types, shortest });
}

export const retentionOf = (own: Own): TimeByType => byType(own, own.retention, ({ retention }) => retention);
export const overdueAfterOf = (own: Own): TimeByType =>
  byType(own, own.overdueAfter, ({ overdueAfter }) => overdueAfter);
/** Only a type that requires a receipt has one. */
export const receiptWithinOf = (own: Own): TimeByType =>
  byType(own, undefined, ({ receiptRequired, overdueAfter }) =>
    receiptRequired ? (overdueAfter ?? own.overdueAfter) : undefined,
  );

const interval = (milliseconds: string): string => `(${milliseconds})::float8 * interval '1 millisecond'`;

/** The interval that a `TimeByType` in `parameter` has for a message type. */
export const timeOf = (parameter: string, type: string): string =>
  interval(`coalesce(${parameter}::jsonb -> 'types' ->> ${type}, ${parameter}::jsonb ->> 'usual')`);

export const shortestOf = (parameter: string): string => interval(`${parameter}::jsonb ->> 'shortest'`);
