import { duration, flag, httpUrl, text } from '@waypost/settings';
import { z } from 'zod';

export const s3Settings = z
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

export type S3Settings = z.output<typeof s3Settings>;
