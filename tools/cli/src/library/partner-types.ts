export interface PartnerClientOptions {
  /** The exchange's address, with its context path if it has one. */
  url: string;
  bpId: string;
  /** A token as it is, or OAuth client credentials, with which one is fetched and renewed. */
  credentials: { token: string } | { tokenUrl: string; clientId: string; clientSecret: string; scope?: string };
  /** A private CA to trust as well, in PEM. */
  caFile?: string;
  /** A client certificate, in PEM or as a .p12 file. */
  certFile?: string;
  keyFile?: string;
  keyPassword?: string;
  /** How often to try again while the exchange is unavailable; 8 by default. */
  retries?: number;
  onRetry?: (notice: string) => void;
}

export interface NewMessage {
  /** A UUID. Keep it until the upload has returned: sending it again then changes nothing. */
  messageId: string;
  messageType: string;
  /** The payload, or the path of a file that holds it. */
  payload: Uint8Array | { file: string };
  contentType: string;
  fileName?: string;
  partnerTopic?: string;
  partnerExternalReference?: string;
}

export interface StoredPayload {
  messageId: string;
  size: number;
  /** In hexadecimal. */
  sha256: string;
}

export interface Poll {
  /** The last message that was dealt with. Keep one for each set of filters. */
  lastMessageId?: string;
  topicName?: string;
  groupId?: string;
  partnerTopic?: string;
  partnerExternalReference?: string;
  size?: number;
  /** How long an empty answer is held back for a message to arrive. */
  waitSeconds?: number;
}

export interface ListedMessage {
  messageId: string;
  messageType: string;
  contentType: string;
  size: number;
  storedAt: string;
  expiresAt: string;
  groupId?: string;
  partnerTopic?: string;
  partnerExternalReference?: string;
  metadata?: Record<string, string>;
}

export interface UploadStatus extends StoredPayload {
  /** Such as `WAITING`, `DOWNLOADED`, `ACKNOWLEDGED` or `REJECTED`. */
  status: string;
  storedAt: string;
  downloadedAt?: string;
  answeredAt?: string;
  reason?: string;
}
