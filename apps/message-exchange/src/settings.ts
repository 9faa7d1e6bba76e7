import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { bearerSettings } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { DEFAULT_RECEIVED_TOPIC, kafkaSettings, schemaRegistrySettings, topicName } from '@waypost/kafka';
import { limitSettings, serviceSettings } from '@waypost/service';
import { duration, fileContent, flag, httpUrl, integer, port, section, text } from '@waypost/settings';
import { z } from 'zod';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const mediaType = text()
  .trim()
  .toLowerCase()
  .regex(
    /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+$/,
    'must be a media type without wildcard or parameters, such as application/xml',
  );

const s3 = z
  .object({
    bucket: text().trim(),
    endpoint: httpUrl().optional(),
    region: text().trim().optional(),
    prefix: text().default('payloads/'),
    forcePathStyle: flag().optional(),
    accessKeyId: text().optional(),
    secretAccessKey: text().optional(),
    timeout: duration(3600).default(20_000),
  })
  .refine(({ accessKeyId, secretAccessKey }) => !accessKeyId === !secretAccessKey, {
    path: ['secretAccessKey'],
    error: 'and access-key-id go together',
  });

const malwarescan = section({
  enabled: flag().default(false),
  clamd: section({ host: text().trim().optional(), port: port().default(3310) }),
  concurrency: integer(1, 64).default(4),
  timeout: duration(3600).default(300_000),
}).refine(({ enabled, clamd }) => !enabled || clamd.host, {
  path: ['clamd', 'host'],
  error: 'is required when scanning is enabled',
});

const avroEvent = z.object({ topic: topicName(), schemaFile: text(), version: text().trim() });

const avro = section({
  schemaRegistry: schemaRegistrySettings.optional(),
  importPaths: z.array(text()).default([]),
  messageReceived: avroEvent.optional(),
  messageSent: avroEvent.optional(),
}).refine(({ schemaRegistry, messageReceived, messageSent }) => schemaRegistry ?? !(messageReceived ?? messageSent), {
  path: ['schemaRegistry', 'url'],
  error: 'is required for Avro events',
});

const kafka = section({
  topic: section({
    messageReceived: topicName().default(DEFAULT_RECEIVED_TOPIC),
    messageSent: topicName().optional(),
    messageStatus: topicName().optional(),
  }),
  retireUnsetTopics: flag().default(false),
  avro,
}).superRefine(({ topic, avro }, context) => {
  for (const event of ['messageReceived', 'messageSent'] as const) {
    if (!avro[event] || !Object.values(topic).includes(avro[event].topic)) continue;
    const message = 'is also a topic of JSON events, which its consumers could not read; rename that one';
    context.addIssue({ code: 'custom', path: ['avro', event, 'topic'], message });
  }
});

const names = (what: string): z.ZodType<string[]> =>
  z.array(text().trim().min(1, 'must not be empty')).min(1, `must name ${what}`);

const hasNoTwins = (all: { name: string }[]): boolean => new Set(all.map(({ name }) => name)).size === all.length;

const messageTypes = z
  .array(
    z.object({
      name: text().trim(),
      retention: duration().optional(),
      overdueAfter: duration().optional(),
      receiptRequired: flag().default(false),
    }),
  )
  .refine(hasNoTwins, 'has two types of one name')
  .default([]);

const teams = z
  .array(
    z.object({ name: text().trim(), clients: names('a client'), messageTypes: names('a message type, or * for all') }),
  )
  .refine(hasNoTwins, 'has two teams of one name')
  .default([]);

/** A file with a P-256 key, of which `read` takes the private or the public part. */
const keyFile = (read: (pem: string) => KeyObject, kind: string): z.ZodType<KeyObject> =>
  fileContent().transform((pem, context) => {
    try {
      const key = read(pem);
      if (key.asymmetricKeyDetails?.namedCurve === 'prime256v1') return key;
      context.addIssue('must hold a key on the curve P-256');
    } catch {
      context.addIssue(`must hold a ${kind} in PEM form, without a password`);
    }
    return z.NEVER;
  });

const evidence = section({
  keyFile: keyFile(createPrivateKey, 'private key').optional(),
  retiredKeyFiles: z.array(keyFile(createPublicKey, 'public or private key')).default([]),
});

const messageexchange = section({
  api: section({
    mediaTypes: z.array(mediaType).min(1, 'must name a media type').default(['application/xml']),
    maxRequestBodySizeInBytes: integer(1, 50_000_000_000).default(200_000_000),
  }),
  limits: section({
    maxMetadataBytes: integer(64, 32_768).default(8192),
    maxPollSize: integer(1, 100_000).default(10_000),
    maxWait: duration(3600).default(60_000),
    maxUploadsPerPartner: integer(1, 100_000).default(256),
    maxDownloadsPerPartner: integer(1, 100_000).default(256),
    maxWaitingPollsPerPartner: integer(1, 100_000).default(256),
    memoryBudgetBytes: integer(64_000_000, 1_000_000_000_000).optional(),
    maxUploadTime: duration(86_400).default(HOUR),
    maxXmlTokenSize: integer(16_384, 100_000_000).default(10_000_000),
  }),
  retention: duration().default(14 * DAY),
  overdueAfter: duration().default(3 * DAY),
  statusRetention: duration().default(90 * DAY),
  cursorRetention: duration().default(400 * DAY),
  restoring: flag().default(false),
  sweepInterval: duration(86_400).default(10_000),
  storage: section({ maxInlineBytes: integer(0, 1_048_576).default(65_536), s3: s3.optional() }),
  kafka,
  partners: section({ knownOnly: flag().default(false) }),
  messageTypes,
  teams,
  evidence,
  malwarescan,
  console: section({
    clientId: text().trim().optional(),
    scope: text().trim().default('openid'),
    audience: text().trim().optional(),
  }),
});

export const exchangeSettings = z
  .object({
    ...serviceSettings,
    datasource: datasourceSettings,
    security: bearerSettings,
    kafka: kafkaSettings,
    limits: section(limitSettings),
    messageexchange,
  })
  .refine(
    ({
      kafka,
      messageexchange: {
        kafka: { avro },
      },
    }) => kafka.bootstrapServers.length > 0 || !(avro.messageReceived ?? avro.messageSent),
    {
      path: ['kafka', 'bootstrapServers'],
      error: 'is required for Avro events',
    },
  )
  .refine(
    ({ security, messageexchange }) =>
      !messageexchange.console.clientId ||
      httpUrl().safeParse(security.oauth2.resourceserver.authorizationServer?.issuer).success,
    {
      path: ['messageexchange', 'console', 'clientId'],
      error: "needs the authorization server's issuer, as an http or https URL",
    },
  );

export type Settings = z.output<typeof exchangeSettings>;
export type S3Settings = z.output<typeof s3>;
