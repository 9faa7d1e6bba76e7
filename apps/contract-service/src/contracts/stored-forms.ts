import { createHash } from 'node:crypto';
import { serializeSchema, type Schema } from '@waypost/avro';
import { RegistryFault, type MessageSchema, type RegistryCommit } from '@waypost/registry';

const MAX_STORED_CHARACTERS = 10_000_000;

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

export interface StoredForms {
  /** As the descriptor spells it. */
  messageType: string;
  isCommand: boolean;
  schemaHash: string;
  valueHash: string;
  keyHash: string | null;
  /** By hash. */
  contents: Map<string, string>;
}

/** What is stored of a version of a message type. It throws the fault if the registry lacks it. */
export async function storedFormsOf(
  commit: RegistryCommit,
  { messageType: name, messageTypeVersion }: { messageType: string; messageTypeVersion: string },
): Promise<StoredForms> {
  const descriptor = await commit.descriptor(name);
  const { messageType, isCommand, path } = descriptor;
  const [version, twice] = descriptor.versions.filter(({ version }) => version === messageTypeVersion);
  if (!version) {
    const message = `${messageType} has no version ${messageTypeVersion} at commit ${commit.hash}.`;
    throw new RegistryFault('UNREADABLE_SCHEMA', message);
  }
  if (twice) throw new RegistryFault('MALFORMED_VERSION', `The descriptor ${path} lists ${messageTypeVersion} twice.`);
  const schema = await commit.schema(descriptor, version);
  if (schema instanceof RegistryFault) throw schema;

  const { newest: value, first } = formsOf(schema.value);
  const key = schema.key && formsOf(schema.key).newest;
  const contents = new Map([first, value, ...(key ? [key] : [])].map(({ hash, content }) => [hash, content]));
  return {
    messageType,
    isCommand,
    schemaHash: first.hash,
    valueHash: value.hash,
    keyHash: key?.hash ?? null,
    contents,
  };
}

/** Whether a schema is the one that a contract was stored with. */
export function isStoredAs(
  { value, key }: MessageSchema,
  stored: Record<'valueHash' | 'keyHash', string | null>,
): boolean {
  const hashOf = (schema?: Schema): string | null => (schema ? sha256(serializeSchema(schema)) : null);
  return hashOf(value) === stored.valueHash && hashOf(key) === stored.keyHash;
}

type Forms = Record<'newest' | 'first', { hash: string; content: string }>;

const knownForms = new WeakMap<Schema, Forms>();

function formsOf(schema: Schema): Forms {
  const forms = knownForms.get(schema) ?? {
    newest: hashed(serializeSchema(schema)),
    first: hashed(serializeSchema(schema, 1)),
  };
  knownForms.set(schema, forms);
  return forms;
}

function hashed(content: string): Forms['newest'] {
  if (content.length <= MAX_STORED_CHARACTERS) return { hash: sha256(content), content };
  const message = `Written out in full, the schema is over the limit of ${MAX_STORED_CHARACTERS} characters.`;
  throw new RegistryFault('UNREADABLE_SCHEMA', message);
}
