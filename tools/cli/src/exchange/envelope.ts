import { basename } from 'node:path';
import { mediaTypeOf } from './files.js';
import type { Envelope } from './upload.js';

export interface EnvelopeOptions {
  bpId: string;
  type: string;
  contentType?: string;
  /** False to send none. */
  name?: string | false;
  partnerTopic?: string;
  reference?: string;
  topic?: string;
  group?: string;
  metadata?: Record<string, string>;
}

/** What the command line says about a file. */
export function envelopeOf(messageId: string, file: string, options: EnvelopeOptions): Envelope {
  return {
    messageId,
    bpId: options.bpId,
    messageType: options.type,
    contentType: options.contentType ?? mediaTypeOf(file),
    fileName: options.name === false ? undefined : (options.name ?? basename(file)),
    partnerTopic: options.partnerTopic,
    partnerExternalReference: options.reference,
    topicName: options.topic,
    groupId: options.group,
    metadata: options.metadata,
  };
}
