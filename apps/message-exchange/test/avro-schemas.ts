import { join } from 'node:path';
import { scratchFolder, writeFiles } from '@waypost/testing';

export const BASE_TYPES = `@namespace("org.example.base") protocol Base {
  record Identity { @logicalType("uuid") string eventId; string idempotenceId; timestamp_ms created; }
  record Kind { string name; string version; string? variant = null; }
  record Publisher { string system; string service; }
  record Actor { string id; map<string> properties = {}; }
}`;

const event = (name, payload) => `@namespace("org.example.b2b") protocol Events {
  import idl "Base.avdl";
  record Reference {
    string messageId; string bpId; string type; string contentType;
    string? partnerExternalReference = null; string partnerTopic = "none";
  }
  record References { Reference messageReference; }
  ${payload}
  record ${name} {
    org.example.base.Identity identity; org.example.base.Kind type; org.example.base.Publisher publisher;
    References references; union { null, Payload } payload = null;
    union { null, org.example.base.Actor } actor; int priority = 5; string domainEventVersion;
  }
}`;

export const RECEIVED = event(
  'Received',
  'enum Scan { THREATS_FOUND, NOT_SCANNED, SCAN_FAILED, NO_THREATS_FOUND } record Payload { Scan scanStatus; }',
);
export const SENT = event(
  'Sent',
  'record Payload { string topicName; string? partnerTopic = null; string? groupId = null; }',
);

/** The settings that turn both Avro events on, with these schemas. */
export function avroSettings(registry, topics, schemas = {}) {
  const folder = scratchFolder();
  writeFiles(folder, { 'base/Base.avdl': BASE_TYPES, 'Received.avdl': RECEIVED, 'Sent.avdl': SENT, ...schemas });
  return {
    '.kafka.avro': {
      schemaRegistry: registry,
      importPaths: [join(folder, 'base')],
      messageReceived: { topic: topics.received, schemaFile: join(folder, 'Received.avdl'), version: '1.3.0' },
      messageSent: { topic: topics.sent, schemaFile: join(folder, 'Sent.avdl'), version: '1.1.0' },
    },
  };
}
