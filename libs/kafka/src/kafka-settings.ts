import { certificateFile, duration, flag, isKeyOf, privateKeyFile, section, text } from '@waypost/settings';
import { z } from 'zod';

const mechanism = z.enum(['plain', 'scram-sha-256', 'scram-sha-512'], 'must be plain, scram-sha-256 or scram-sha-512');

export const kafkaSettings = section({
  bootstrapServers: z
    .array(
      text()
        .trim()
        .regex(/^[\w.-]+:\d{1,5}$/, 'must be host:port'),
    )
    .default([]),
  timeout: duration(3600).default(10_000),
  autoCreateTopics: flag().default(true),
  tls: section({
    enabled: flag().default(false),
    caFile: certificateFile().optional(),
    certFile: certificateFile().optional(),
    keyFile: privateKeyFile().optional(),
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
    .object({ mechanism: text().trim().toLowerCase().pipe(mechanism), username: text(), password: text() })
    .optional(),
});

export type KafkaSettings = z.output<typeof kafkaSettings>;

export function topicName(): z.ZodString {
  return text()
    .trim()
    .regex(/^[\w.-]{1,249}$/, 'must be up to 249 letters, digits, dots, dashes and underscores');
}
