export interface PartnerClientOptions {
  /** The exchange's address, with its context path if it has one. */
  url: string;
  bpId: string;
  /** A token as it is, or OAuth client credentials, with which one is fetched and renewed. */
  credentials: { token: string } | ClientCredentials;
  /** A private CA to trust as well, in PEM. */
  caFile?: string;
  /** A client certificate, in PEM or as a .p12 file. */
  certFile?: string;
  keyFile?: string;
  /** Of the key, of the .p12 file, or of the credentials' `clientKeyFile`. */
  keyPassword?: string;
  /** Where large uploads are noted, so that they go on after a kill. By default `WAYPOST_STATE_DIR`, or else `~/.cache/waypost`. */
  stateDir?: string;
  /** How often to try again while the exchange is unavailable; 8 by default. */
  retries?: number;
  onRetry?: (notice: string) => void;
}

/** Give `clientSecret` or `clientKeyFile`. */
export interface ClientCredentials {
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  /** By default `private_key_jwt` if there is a key file, and else `client_secret_basic`. */
  clientAuth?: 'client_secret_basic' | 'client_secret_post' | 'private_key_jwt';
  /** An RSA or elliptic-curve private key in PEM. */
  clientKeyFile?: string;
  /** The `kid` under which the issuer knows that key. */
  clientKeyId?: string;
  /** Whom an assertion that this key signs is addressed to, if not to `tokenUrl`. */
  issuer?: string;
  scope?: string;
  audience?: string;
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
  /** Leaves out the messages that have a receipt. */
  unanswered?: boolean;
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
