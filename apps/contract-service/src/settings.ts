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
    publicUrl: httpUrl().optional(),
    environments: z.array(text().trim().toUpperCase()).default([]),
    javaAvroVersion: text()
      .trim()
      .regex(/^\d+\.\d+\.\d+$/, 'must be a release of Apache Avro, such as 1.12.1')
      .optional(),
    gate: section({ strict: flag().default(false), backlog: duration().default(7 * 86_400_000) }),
    registry: section({
      allowedUrls: z.array(registryUrl).default([]),
      credentials: z.array(credentials).default([]),
      importPaths: z.array(text()).default([]),
      gitTimeout: duration(3600).default(60_000),
      maxMirrors: integer(1, 10_000).default(50),
      maxFileBytes: integer(1024, 20_000_000).default(1_000_000),
    }),
  }),
});

export type Settings = z.output<typeof contractSettings>;
export type RegistryCredentials = z.output<typeof credentials>;
export type RegistrySettings = Settings['messagecontract']['registry'];
