import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { bearerSettings } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { DEFAULT_RECEIVED_TOPIC, kafkaSettings, schemaRegistrySettings, topicName } from '@waypost/kafka';
import { limitSettings, serviceSettings } from '@waypost/service';
import { duration, fileContent, flag, httpUrl, integer, port, section, text } from '@waypost/settings';
import { z } from 'zod';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const STAYS_ON = 'Once any replica has had this setting, all replicas keep such events until they are sent or retired.';

const mediaType = text()
  .trim()
  .toLowerCase()
  .regex(
    /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+$/,
    'must be a media type without wildcard or parameters, such as application/xml',
  );

const s3 = z
  .object({
    bucket: text()
      .trim()
      .describe(
        'The bucket for payloads that are too large for the database. Without it, they are files in `data-dir`, which all replicas must share. Existing files stay readable after it is set.',
      ),
    endpoint: httpUrl().optional().describe("The address of the S3 service. Without it, Amazon's is used."),
    region: text()
      .trim()
      .optional()
      .describe(
        "The bucket's region. Without it, the region is `AWS_REGION`, else `AWS_DEFAULT_REGION`, else `us-east-1`.",
      ),
    prefix: text()
      .default('payloads/')
      .describe(
        'The start of every key. Changing the prefix or the bucket hides the payloads that are already stored.',
      ),
    forcePathStyle: flag()
      .optional()
      .describe(
        'Puts the bucket into the path instead of the host name. If it is not set, this is done when there is an `endpoint`.',
      ),
    accessKeyId: text()
      .optional()
      .describe('The access key. Without it, the AWS SDK looks for credentials in its usual places.'),
    secretAccessKey: text().optional().describe('The secret of that access key.'),
    timeout: duration(3600)
      .default(20_000)
      .describe(
        'The longest wait until S3 begins to answer, in each of two attempts, and the longest pause in a download. Any request except a download may take three times as long in all.',
      ),
  })
  .refine(({ accessKeyId, secretAccessKey }) => !accessKeyId === !secretAccessKey, {
    path: ['secretAccessKey'],
    error: 'and access-key-id go together',
  });

const malwarescan = section({
  enabled: flag()
    .default(false)
    .describe('Scans every upload with clamd before it can be collected. It needs `clamd.host`.'),
  clamd: section({
    host: text()
      .trim()
      .optional()
      .describe(
        'The host of clamd. Run clamd with `docker/clamd.conf`. With its defaults, clamd calls large and encrypted files clean without scanning them.',
      ),
    port: port().default(3310).describe('The TCP port of clamd.'),
  }),
  concurrency: integer(1, 64)
    .default(4)
    .describe('How many small payloads a replica scans at a time. It scans as many large payloads beside them.'),
  timeout: duration(3600).default(300_000).describe('The longest scan.'),
}).refine(({ enabled, clamd }) => !enabled || clamd.host, {
  path: ['clamd', 'host'],
  error: 'is required when scanning is enabled',
});

const avroEvent = (occasion: string): z.ZodType<Record<'topic' | 'schemaFile' | 'version', string>> =>
  z.object({
    topic: topicName().describe(`The topic of the Avro event for ${occasion}. ${STAYS_ON}`),
    schemaFile: text().describe("The file with this event's schema. The topic needs it."),
    version: text().trim().describe("The value of this event's `type.version`. The topic needs it."),
  });

const avro = section({
  schemaRegistry: schemaRegistrySettings.optional(),
  importPaths: z.array(text()).default([]).describe('Folders with the files that the event schemas import.'),
  publisherService: text()
    .trim()
    .default('message-exchange')
    .describe('The value of `publisher.service` in Avro events.'),
  messageReceived: avroEvent('each announced upload').optional(),
  messageSent: avroEvent('each publish').optional(),
}).refine(({ schemaRegistry, messageReceived, messageSent }) => schemaRegistry ?? !(messageReceived ?? messageSent), {
  path: ['schemaRegistry', 'url'],
  error: 'is required for Avro events',
});

const kafka = section({
  topic: section({
    messageReceived: topicName()
      .default(DEFAULT_RECEIVED_TOPIC)
      .describe("The topic of the events about partners' uploads. The exchange writes it, and the host reads it."),
    messageSent: topicName().optional().describe(`The topic of the event for each publish. ${STAYS_ON}`),
    messageStatus: topicName().optional().describe(`The topic of the event for each change of status. ${STAYS_ON}`),
  }),
  retireUnsetTopics: flag()
    .default(false)
    .describe(
      'At the start, gives up the waiting events for which this replica has no topic or no broker. Their messages then expire as usual.',
    ),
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
  keyFile: keyFile(createPrivateKey, 'private key')
    .optional()
    .describe('A PEM file with the P-256 private key that signs evidence. Without it, there is no evidence.'),
  retiredKeyFiles: z
    .array(keyFile(createPublicKey, 'public or private key'))
    .default([])
    .describe(
      'A list of PEM files with earlier keys, public or private. Their public keys stay published, so that old evidence can be verified.',
    ),
});

const messageexchange = section({
  api: section({
    mediaTypes: z
      .array(mediaType)
      .min(1, 'must name a media type')
      .default(['application/xml'])
      .describe('A list of the media types that may be uploaded and published.'),
    maxRequestBodySizeInBytes: integer(1, 50_000_000_000)
      .default(200_000_000)
      .describe('The largest payload. A larger payload gets 413.'),
  }),
  limits: section({
    maxMetadataBytes: integer(64, 32_768)
      .default(8192)
      .describe('The longest `mes-metadata` header. A longer header gets 400.'),
    maxPollSize: integer(1, 100_000)
      .default(10_000)
      .describe('The largest `size` of a poll or a page. A larger `size` is lowered to this.'),
    maxWait: duration(3600).default(60_000).describe('The longest `Prefer: wait`. A longer wait is shortened to this.'),
    maxUploadsPerPartner: integer(1, 100_000)
      .default(256)
      .describe(
        'The most uploads from one partner that are under way on a replica, and also the most publishes to it. Further ones get 429.',
      ),
    maxDownloadsPerPartner: integer(1, 100_000)
      .default(256)
      .describe('The most large downloads of one partner that are under way on a replica. Further ones get 429.'),
    maxWaitingPollsPerPartner: integer(1, 100_000)
      .default(256)
      .describe(
        'The most waiting polls of one partner on a replica. On the feed, it counts for each token subject. Further polls get 429.',
      ),
    memoryBudgetBytes: integer(64_000_000, 1_000_000_000_000)
      .optional()
      .describe(
        "The memory that uploads, downloads and lists may hold on a replica. Beyond it, requests get 429 or 503. Without the setting, it is 384000000, or 30 times `max-xml-token-size` if that is more. Keep it below half of the pod's limit.",
      ),
    maxUploadTime: duration(86_400).default(HOUR).describe('The longest upload, after which it gets 408.'),
    maxXmlTokenSize: integer(16_384, 100_000_000)
      .default(10_000_000)
      .describe('The most characters in one XML tag, comment or DOCTYPE. More get 400.'),
  }),
  retention: duration()
    .default(14 * DAY)
    .describe('How long a message is kept.'),
  overdueAfter: duration()
    .default(3 * DAY)
    .describe('How long a message may wait for its download before it becomes `OVERDUE`.'),
  statusRetention: duration()
    .default(90 * DAY)
    .describe("How long a message's status is kept after its expiry, withdrawal or erasure."),
  cursorRetention: duration()
    .default(400 * DAY)
    .describe(
      "How long a message's id still works as a cursor after its expiry, withdrawal or erasure. It works at least as long as `status-retention`, and as the longest retention of any type.",
    ),
  restoring: flag()
    .default(false)
    .describe(
      'Only for the replica that applies the audit entries again after a restore. Such a replica neither removes expired messages nor sends events.',
    ),
  sweepInterval: duration(86_400)
    .default(10_000)
    .describe('How often a replica looks for messages that have expired or become overdue.'),
  storage: section({
    maxInlineBytes: integer(0, 1_048_576)
      .default(65_536)
      .describe('Payloads up to this size are stored in the database.'),
    s3: s3.optional(),
  }),
  kafka,
  partners: section({
    knownOnly: flag()
      .default(false)
      .describe('Refuses, with 422, a publish to a partner that was never created and has never polled or uploaded.'),
  }),
  messageTypes: messageTypes.describe(
    'Times and rules for single message types, as a list of `{name, retention, overdue-after, receipt-required}`.',
  ),
  teams: teams.describe(
    'Which applications reach which message types, as a list of `{name, clients, message-types}`. Without it, every application reaches every type.',
  ),
  evidence,
  malwarescan,
  console: section({
    clientId: text()
      .trim()
      .optional()
      .describe("The console's client at the authorization server. Without it, there is no console."),
    scope: text().trim().default('openid').describe('The scopes that the console asks for, separated by spaces.'),
    audience: text()
      .trim()
      .optional()
      .describe('The `audience` that the console sends with its sign-in. Auth0 needs it to give a JWT.'),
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
