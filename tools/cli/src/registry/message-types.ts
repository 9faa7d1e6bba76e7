import { posix } from 'node:path';
import {
  orderedVersions,
  RegistryFault,
  typeKeyOf,
  type Descriptor,
  type MessageSchema,
  type RegistryCommit,
  type TypeVersion,
} from '@waypost/registry';

export interface Version {
  entry: TypeVersion;
  schema: MessageSchema | RegistryFault;
  files: Map<string, Buffer>;
}

export interface MessageType {
  descriptor: Descriptor;
  /** Oldest first. */
  versions: Version[];
}

export interface Contents {
  types: MessageType[];
  /** By the path of the descriptor. */
  broken: Map<string, RegistryFault>;
  schemaFiles: string[];
}

export function versionOf(type: MessageType | undefined, wanted: string): Version | undefined {
  return type?.versions.find(({ entry }) => entry.version === wanted);
}

export function nameOf({ descriptor }: MessageType, { entry }: Version): string {
  return `${descriptor.messageType} ${entry.version}`;
}

export async function contentsOf(commit: RegistryCommit): Promise<Contents> {
  const [types, broken] = [new Array<MessageType>(), new Map<string, RegistryFault>()];
  for (const path of commit.descriptorPaths) {
    try {
      const descriptor = await commit.descriptorAt(path);
      const versions = [];
      for (const entry of orderedVersions(descriptor)) {
        const [schema, files] = [await commit.schema(descriptor, entry), await commit.filesOf(descriptor, entry)];
        versions.push({ entry, schema, files });
      }
      types.push({ descriptor, versions });
    } catch (error) {
      if (!(error instanceof RegistryFault)) throw error;
      if (await isMeantAsDescriptor(commit, path)) broken.set(path, error);
    }
  }
  return { types, broken, schemaFiles: commit.schemaPaths };
}

/** A type's folder may hold other JSON, such as a sample message. */
async function isMeantAsDescriptor(commit: RegistryCommit, path: string): Promise<boolean> {
  const { dir, name } = posix.parse(path);
  if (typeKeyOf(name) === typeKeyOf(posix.basename(dir))) return true;
  return commit.contentOf(path).then(
    (content) => /"(eventName|commandName|versions)"/i.test(String(content)),
    () => false,
  );
}
