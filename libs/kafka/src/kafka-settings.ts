import {
  certificateFile,
  duration,
  flag,
  httpUrlWithoutUser,
  isKeyOf,
  privateKeyFile,
  section,
  text,
} from '@waypost/settings';
import { z } from 'zod';

const mechanism = z.enum(
  ['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer'],
  'must be plain, scram-sha-256, scram-sha-512 or oauthbearer',
);

export const kafkaSettings = section({
  bootstrapServers: z
    .array(
      text()
        .trim()
        .regex(/^[\w.-]+:\d{1,5}$/, 'must be host:port'),
    )
    .default([])
    .describe('The brokers, as a list of `host:port`. Without it, the service does not use Kafka.'),
  timeout: duration(3600).default(10_000).describe('The longest wait for a connection, and for a request.'),
  autoCreateTopics: flag()
    .default(true)
    .describe(
      'Asks the broker to create a missing topic, and logs a warning. With `false`, events wait until the topic exists.',
    ),
  tls: section({
    enabled: flag().default(false).describe('Connects with TLS.'),
    caFile: certificateFile()
      .optional()
      .describe("A PEM file with the CA of the brokers' certificates. Without it, Node's own CAs apply."),
    certFile: certificateFile().optional().describe('A PEM file with a client certificate.'),
    keyFile: privateKeyFile().optional().describe('A PEM file with the key of the client certificate.'),
  })
    .refine(({ enabled, caFile, certFile }) => enabled || !(caFile ?? certFile), {
      path: ['enabled'],
      error: 'must be true when a certificate is set',
    })
    .refine(({ certFile, keyFile }) => !certFile === !keyFile, {
      path: ['keyFile'],
      error: 'and cert-file go together',
    })
    .refine(({ certFile, keyFile }) => !certFile || !keyFile || isKeyOf(certFile, keyFile), {
      path: ['keyFile'],
      error: "is not the key of cert-file's first certificate",
      when: ({ issues }) => issues.length === 0,
    }),
  sasl: z
    .object({
      mechanism: text()
        .trim()
        .toLowerCase()
        .pipe(mechanism)
        .describe('`plain`, `scram-sha-256`, `scram-sha-512` or `oauthbearer`. It needs `username` and `password`.'),
      username: text().describe('The user. With `oauthbearer`, the client id.'),
      password: text().describe("The user's password. With `oauthbearer`, the client secret."),
      tokenUrl: httpUrlWithoutUser()
        .optional()
        .describe(
          "For `oauthbearer`: the issuer's token endpoint, which is asked by the client credentials grant, with basic authentication.",
        ),
      scope: text().trim().optional().describe('For `oauthbearer`: the scope to ask for.'),
    })
    .refine(({ mechanism, tokenUrl }) => (mechanism === 'oauthbearer') === (tokenUrl !== undefined), {
      path: ['tokenUrl'],
      error: 'and the mechanism oauthbearer go together',
    })
    .optional(),
});

export type KafkaSettings = z.output<typeof kafkaSettings>;

export function topicName(): z.ZodString {
  return text()
    .trim()
    .regex(/^[\w.-]{1,249}$/, 'must be up to 249 letters, digits, dots, dashes and underscores');
}

/** Named alike in the exchange and the host, so that one value can configure both. */
export const receivedTopicSetting = topicName()
  .default('b2b-message-received')
  .describe("The topic of the events about partners' uploads. The exchange writes it, and the host reads it.");
