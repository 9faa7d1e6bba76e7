import { COMMON_PROBLEMS, problemsOf, TOKEN_PROBLEMS, type Catalogue } from '@waypost/problems';

export const EXCHANGE_PROBLEMS = {
  ...COMMON_PROBLEMS,
  ...TOKEN_PROBLEMS,
  INVALID_XML: [400, 'The body of a version 3 upload is not well-formed XML.'],
  DIGEST_MISMATCH: [400, 'The content-digest is not that of the body.'],
  DIGEST_MISSING: [400, 'An announced content-digest trailer did not come. Gateways drop trailers, so send a header.'],
  UNKNOWN_POSITION: [400, 'Query parameter after is not a position of this feed.'],
  SCAN_PENDING: [403, 'The message is blocked by its malware scan status, SCAN_PENDING.'],
  SCAN_FAILED: [403, 'The message is blocked by its malware scan status, SCAN_FAILED.'],
  THREATS_FOUND: [403, 'The message is blocked by its malware scan status, THREATS_FOUND.'],
  PARTNER_SUSPENDED: [403, 'The partner is suspended or closed. Its messages are kept meanwhile, until they expire.'],
  NO_TEAM: [403, 'The application is in no team.'],
  TYPE_NOT_GRANTED: [403, "The message type belongs to none of the application's teams."],
  EVIDENCE_OFF: [404, 'This exchange has no key with which to sign evidence.'],
  PARTNER_NOT_FOUND: [404, 'No partner with this bpId is known.'],
  MESSAGE_NOT_FOUND: [404, 'There is no message with this messageId, or it has expired.'],
  UPLOAD_NOT_FOUND: [404, 'The partner has no such upload, or it has expired or was replaced. Create it again.'],
  NO_NEXT_MESSAGE: [404, 'No message follows lastMessageId yet.'],
  UNKNOWN_CURSOR: [404, 'This mailbox has no message with the lastMessageId.'],
  MEDIA_TYPE_NOT_ACCEPTED: [406, 'Header content-type is not one of the accepted media types.'],
  NOT_ACCEPTABLE: [406, "Header accept, or the API's version, does not allow the message's media type."],
  MESSAGE_CONFLICT: [409, 'Another message already has this messageId.'],
  MESSAGE_EXPIRED: [409, 'The message with this messageId has expired. Send it under a new id.'],
  MESSAGE_WITHDRAWN: [409, 'The message with this messageId was withdrawn or erased. Send it under a new id.'],
  ALREADY_DELIVERED: [409, 'A download of the message has begun, or it has a receipt.'],
  RECEIPT_CONFLICT: [409, 'The message already has a receipt with the other outcome.'],
  DIGEST_CONFLICT: [409, "The receipt's sha256 is not that of the payload."],
  PAYLOAD_GONE: [409, 'The message has expired, or was withdrawn or erased.'],
  OFFSET_CONFLICT: [409, 'Header upload-offset is not the offset of the upload. Ask for it with HEAD.'],
  SCANNING_OFF: [409, 'Scanning is off, and a message in which a threat was found is never released unscanned.'],
  LENGTH_REQUIRED: [411, 'Header content-length is required.'],
  TUS_VERSION_UNSUPPORTED: [412, 'Header tus-resumable must be 1.0.0.'],
  RANGE_NOT_SATISFIABLE: [416, 'Header range is outside the payload.'],
  UNKNOWN_PARTNER: [422, 'The partner in header bp-id was never created or seen.'],
  TYPE_NOT_ALLOWED: [422, 'The partner may not upload messages of this type.'],
  PARTNER_CLOSED: [422, 'The partner in header bp-id is closed.'],
  QUOTA_EXCEEDED: [429, "With this upload, the partner's uncollected uploads would be over its quota."],
  TOO_MANY_UPLOADS: [429, 'The partner has too many uploads under way.'],
  TOO_MANY_DOWNLOADS: [429, 'The partner has too many large downloads under way.'],
  TOO_MANY_WAITING_POLLS: [429, 'The client has too many polls waiting.'],
  STORAGE_UNAVAILABLE: [503, 'The payload store is not available.'],
  STORAGE_FULL: [503, 'The payload store is full.'],
  // Never a 404: the message exists, and a client that stepped past it would lose it.
  PAYLOAD_MISSING: [503, "The message's payload is missing from the store, or incomplete."],
  PAYLOAD_DAMAGED: [503, "The message's stored payload differs from its SHA-256."],
  UPLOAD_OVERTAKEN: [503, 'The upload was not stored in time. Send it again.'],
} satisfies Catalogue;

export type Code = keyof typeof EXCHANGE_PROBLEMS;
export const problem = problemsOf(EXCHANGE_PROBLEMS);

/** The refusal of a `CallerLimit`. */
export const tooMany =
  (code: Code, what: string) =>
  (limit: number): Error =>
    problem(code, `The limit of ${limit} ${what} at a time is reached.`);
