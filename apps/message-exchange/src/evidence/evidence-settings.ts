import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { fileContent, section } from '@waypost/settings';
import { z } from 'zod';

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

export const evidenceSettings = section({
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
