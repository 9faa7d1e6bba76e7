import { isUtf8 } from 'node:buffer';
import { RequestShape, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { contentDigest } from '../transfer/content-digest.js';
import * as fields from '../transfer/fields.js';

export const TUS_VERSION = '1.0.0';

const PAIR = /^([^\s,]+)(?: ([A-Za-z\d+/]*={0,2}))?$/;

const byteCount = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a number of bytes')
  .transform(Number)
  .meta({ type: 'integer', minimum: 0 });

/** Keys other than these two are passed over, since clients add their own. */
export const uploadMetadata = z.string().transform((header, context) => {
  const refuse = (fault: string): never => {
    context.addIssue(fault);
    return z.NEVER;
  };
  const values = new Map<string, Buffer>();
  for (const pair of header.split(',')) {
    const [, key, base64 = ''] = PAIR.exec(pair.trim()) ?? [];
    if (key === undefined) return refuse('must be pairs of a key, a space and Base64, with commas between them');
    if (values.has(key)) return refuse('has a key twice');
    values.set(key, Buffer.from(base64, 'base64'));
  }
  const [filetype, filename = Buffer.alloc(0)] = [values.get('filetype'), values.get('filename')];
  if (!filetype?.length) return refuse('must have the key filetype, with the media type of the payload');
  if (!isUtf8(filetype) || !isUtf8(filename)) return refuse('must hold the Base64 of UTF-8 text');
  if (/\p{Cc}/u.test(filetype.toString())) return refuse('has a control character in filetype');
  return { header, filetype: filetype.toString(), filename: filename.toString() };
});

const strict = true;
const common = {
  ...fields.bpIdHeader,
  'tus-resumable': z.string().describe(`The version of the protocol, ${TUS_VERSION}.`),
};
const path = {
  uploadId: z.guid('must be the end of the location that the POST gave').describe('From the `Location` of the POST.'),
};
const { 'message-type': messageType, 'partner-topic': partnerTopic } = fields.uploadHeaders;

export const tus = {
  describe: new RequestShape({ headers: fields.bpIdHeader, strict }),
  create: new RequestShape({
    headers: {
      ...common,
      'message-id': fields.messagePath.messageId,
      'message-type': messageType,
      'partner-topic': partnerTopic,
      ...fields.referenceHeader,
      'upload-length': byteCount.describe("The payload's size."),
      'upload-metadata': uploadMetadata.describe(
        '`filetype` and, if there is one, `filename`, each followed by a space and its Base64.',
      ),
      'repr-digest': contentDigest
        .optional()
        .describe('`sha-256=:<Base64>:` or `sha-512=:<Base64>:` of the whole payload; it is verified at the end.'),
      'content-digest': contentDigest.optional().describe('Taken for `repr-digest`, if that is not given.'),
    },
    strict,
  }),
  one: new RequestShape({ path, headers: common, strict }),
  append: new RequestShape({
    path,
    headers: { ...common, 'upload-offset': byteCount.describe('The offset that the exchange gave last.') },
    strict,
  }),
};

export type TusInput<Route extends keyof typeof tus> = InputOf<(typeof tus)[Route]>;
