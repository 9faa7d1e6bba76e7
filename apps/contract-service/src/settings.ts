import { userSettings } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { jsonLimitSettings, serviceSettings } from '@waypost/service';
import { certificatePath, duration, flag, httpUrl, integer, section, text } from '@waypost/settings';
import { z } from 'zod';
import { RegistryUrl } from './registry/registry-url.js';

const registryUrl = text().transform((url, context) => {
  const parsed = RegistryUrl.parse(url);
  if (typeof parsed !== 'string') return parsed;
  context.addIssue(parsed);
  return z.NEVER;
});

const credentials = z
  .object({
    url: registryUrl,
    username: text().optional(),
    password: text().optional(),
    // It becomes part of a header, where a line break would start another one.
    token: text()
      .trim()
      .regex(/^[!-~]+$/, 'must be the token alone, in ASCII and without spaces')
      .optional(),
    caFile: certificatePath().optional(),
    sshKeyFile: text().optional(),
    knownHostsFile: text().optional(),
  })
  .refine(({ token, username, password }) => !token || !(username ?? password), {
    path: ['token'],
    error: 'cannot be given with username or password',
  })
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    error: 'and username go together',
  })
  .refine(({ sshKeyFile, knownHostsFile }) => !sshKeyFile === !knownHostsFile, {
    path: ['knownHostsFile'],
    error: 'and ssh-key-file go together',
  });

export const contractSettings = z.object({
  ...serviceSettings,
  datasource: datasourceSettings,
  limits: section(jsonLimitSettings),
  messagecontract: section({
    users: userSettings,
    publicUrl: httpUrl()
      .optional()
      .describe('The address that the Renovate presets give. Without it, the address is taken from the request.'),
    environments: z
      .array(text().trim().toUpperCase())
      .default([])
      .describe(
        'A list of the environments that exist. Any other environment then gets 400, except in a removal or in the history. Without the list, every name is accepted.',
      ),
    javaAvroVersion: text()
      .trim()
      .regex(/^\d+\.\d+\.\d+$/, 'must be a release of Apache Avro, such as 1.12.1')
      .optional()
      .describe(
        "The release of Apache Avro that consumers use. With `1.12.2`, a pair of schemas that meets that release's defect counts as incompatible.",
      ),
    gate: section({
      strict: flag()
        .default(false)
        .describe('Makes every warning a no, and every update query strict, whatever the caller asks for.'),
      backlog: duration()
        .default(7 * 86_400_000)
        .describe(
          'How long the gate assumes that the messages of a replaced producer, or of a failed rollout, stay on their topic.',
        ),
    }),
    registry: section({
      allowedUrls: z
        .array(registryUrl)
        .default([])
        .describe(
          'The registries that may be read, as a list of URL prefixes. A prefix matches whole path segments. Without the list, no registry is allowed.',
        ),
      credentials: z
        .array(credentials)
        .default([])
        .describe(
          "How to sign in to registries, as a list. Each entry has a `url` prefix, and the longest matching prefix wins. It also has `username` and `password`, or a bearer `token` such as Bitbucket's access tokens, or `ssh-key-file` and `known-hosts-file`. It may have a `ca-file`.",
        ),
      importPaths: z
        .array(text())
        .default([])
        .describe(
          'Folders with schemas that registries import but do not hold. Their .avdl, .avsc and .avpr files are read at the start, 10 folders deep. Links are followed, and hidden files are left out.',
        ),
      gitTimeout: duration(3600)
        .default(60_000)
        .describe(
          'The longest git operation, after which the request gets 503. An operation waits at most half of this time for its mirror.',
        ),
      maxMirrors: integer(1, 10_000)
        .default(50)
        .describe('The most git mirrors on a replica. Beyond that, the mirror that was used longest ago is removed.'),
      maxFileBytes: integer(1024, 20_000_000)
        .default(1_000_000)
        .describe(
          'The largest descriptor or schema file. A schema with all its imports may be five times as large. A larger file counts as unreadable.',
        ),
    }),
  }),
});

export type Settings = z.output<typeof contractSettings>;
export type RegistryCredentials = z.output<typeof credentials>;
export type RegistrySettings = Settings['messagecontract']['registry'];
