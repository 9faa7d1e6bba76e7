import { RequestShape, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { appVersionPath, environment, kafkaTopic, name, role } from '../names.js';

/** What `git check-ref-format` refuses, and a leading dash. */
const BAD_BRANCH = /^[-/]|[\s~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$/;

/** Build tools write an absent value as null or as empty text. */
function optional(schema: z.ZodType<string, string>): z.ZodType<string | null> {
  const blankAsNull = z
    .string('must be a string')
    .nullish()
    .transform((text) => (text?.trim() ? text : null));
  return blankAsNull.pipe(schema.nullable());
}

const noHead = (text: string | null): string | null => (text === 'HEAD' ? null : text);

const contract = z.object(
  {
    messageType: name,
    messageTypeVersion: name,
    topic: kafkaTopic,
    role,
    registryUrl: name,
    branch: optional(name.refine((branch) => !BAD_BRANCH.test(branch), 'is not a valid branch name')).transform(
      (branch) => noHead(branch?.replace(/^refs\/heads\//, '') ?? null),
    ),
    commitHash: optional(
      name.regex(/^(HEAD|[\da-fA-F]{7,40})$/, 'must be HEAD or 7 to 40 hexadecimal digits'),
    ).transform(noHead),
    compatibilityMode: optional(name).describe('Stored and listed. It plays no part in a verdict.'),
    encryptionKeyId: optional(name),
  },
  'must be an object',
);

export const uploadBody = z.object({ contracts: z.array(contract, 'must be a list') }, 'must be an object');
export type NewContract = z.output<typeof contract>;

export const contractList = z.array(
  z.object({
    ...Object.fromEntries(
      ['appName', 'appVersion', 'messageType', 'messageTypeVersion', 'topic', 'role', 'registryUrl'].map((field) => [
        field,
        z.string(),
      ]),
    ),
    ...Object.fromEntries(
      ['branch', 'commitHash', 'compatibilityMode', 'encryptionKeyId'].map((field) => [field, z.string().optional()]),
    ),
  }),
);

export const requests = {
  upload: new RequestShape({
    path: appVersionPath,
    query: { transactionId: name.optional().describe('Uploads with the same one add up.') },
  }),
  list: new RequestShape({
    query: {
      env: environment.optional(),
      appName: name.optional(),
      messageType: name.optional().describe('In any spelling that has the same letters and digits.'),
      topic: name.optional(),
      role: role.optional(),
    },
  }),
  remove: new RequestShape({
    path: appVersionPath,
    query: { messageType: name, messageTypeVersion: name, topic: name, role },
  }),
};

export type ContractInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;
