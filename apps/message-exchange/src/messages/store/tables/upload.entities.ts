import type { Digests } from '../../../payloads/payload.js';
import { amount, entity, flag, integer, primary, text, time, uuid, type Column, type RowOf } from './columns.js';
import type { NewMessage } from './message.entities.js';

/** What the partner said when it created an upload. */
export interface Declaration {
  message: NewMessage;
  digests: Digests;
  /** Header upload-metadata, as it came. */
  metadata: string;
}

const declaration: Column<Declaration> = { type: 'jsonb' };

const UPLOAD = {
  id: primary(uuid),
  bpId: text,
  messageId: uuid,
  expiresAt: time,
  size: amount,
  /** The bytes that its parts hold, from the first on. */
  received: amount,
  parts: integer,
  /** Its message is stored. */
  finished: flag,
  declaration,
};
export type ResumableUpload = RowOf<typeof UPLOAD>;
export const UploadEntity = entity('resumable_upload', UPLOAD);

/** `until` is the offset after its last byte. */
const PART = { uploadId: primary(uuid), until: primary(amount), size: amount, sha256: text, key: text };
export type UploadPart = RowOf<typeof PART>;
export const UploadPartEntity = entity('upload_part', PART);
