import { RequestShape, type InputOf } from '@waypost/http';
import { isSemanticVersion } from '@waypost/registry';
import { z } from 'zod';
import { environment, name, trueOrFalse } from '../names.js';
import type { UpdateQuery } from './updates.service.js';

export const strictUpdates = trueOrFalse
  .default(false)
  .describe('Also leaves out the versions that the strict gate would refuse.');

export const updateRequest = new RequestShape({
  path: {
    packageName: z
      .string()
      .regex(/^[\w.-]+:[_.-]*[A-Za-z\d][\w.-]*$/, 'must be a coordinate of the form <group>:<artifact>')
      .describe('The coordinate of the message type, as `<group>:<artifact>`.'),
  },
  query: {
    // A `+` that was not percent-encoded arrives as a space. A snapshot has its branch's name, which may hold a `_`.
    currentValue: z
      .string()
      .overwrite((version) => version.replace(/(?<=\S) (?=\S)/, '+').replace(/(?<=[-+].*)_/g, '-'))
      .refine(isSemanticVersion, 'must be a semantic version')
      .describe('The version in use.'),
    appName: name
      .optional()
      .describe("Compares with this app's counterparts only. Without it, with all that is deployed."),
    environment: environment.default('PROD'),
    strict: strictUpdates,
  },
  keepEmpty: ['appName', 'environment', 'strict'],
});

export type UpdateInput = InputOf<typeof updateRequest>;

export function queryOf({ packageName, ...query }: UpdateInput): UpdateQuery {
  const [group = '', messageType = ''] = packageName.split(':');
  return { ...query, messageType, system: /\.messagetype\.([^.]+)$/i.exec(group)?.[1] };
}
