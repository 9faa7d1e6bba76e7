import { bearerSettings } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { kafkaSettings } from '@waypost/kafka';
import { limitSettings, serviceSettings } from '@waypost/service';
import { duration, flag, httpUrl, integer, section, text } from '@waypost/settings';
import { z } from 'zod';
import { eventSettings } from './events/event-settings.js';
import { evidenceSettings } from './evidence/evidence-settings.js';
import { s3Settings } from './payloads/s3-settings.js';
import { scanSettings } from './scanning/scan-settings.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const mediaType = text()
  .trim()
  .toLowerCase()
  .regex(
    /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+$/,
    'must be a media type without wildcard or parameters, such as application/xml',
  );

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
    s3: s3Settings.optional(),
  }),
  kafka: eventSettings,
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
  evidence: evidenceSettings,
  malwarescan: scanSettings,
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
