import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { malformed, usage } from '../failure.js';
import { parseFile, refuseUnknownKeys } from './contracts-file.js';

const ENDING = '-contract.json';

const text = z.string('must be text');
const optional = text.nullish();
const builtContract = z.looseObject(
  {
    role: text.toUpperCase(),
    messageTypeName: text,
    messageTypeVersion: text,
    topics: z.array(text, 'must be a list').min(1, 'must name a topic'),
    registryUrl: text,
    registryBranch: optional,
    registryCommit: optional,
    compatibilityMode: optional,
    encryptionKeyId: optional,
    appName: optional,
    systemName: optional,
    contractVersion: optional,
  },
  'must be one object',
);

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A list of contracts may have a build's file name too, so the content decides. */
export function isOfBuild(path: string): boolean {
  return isFolder(path) || (path.endsWith(ENDING) && 'messageTypeName' in Object(parseFile(path)));
}

/** The contracts that a Java build wrote into one file, or into files anywhere below a folder. */
export function readBuiltContracts(path: string, appName: string): object[] {
  const files = isFolder(path) ? filesBelow(path) : [path];
  if (files.length === 0) throw usage(`There is no *${ENDING} below ${path}. Has the build run?`);
  const contracts = files.flatMap((file) => contractsIn(file, appName));
  // A build copies its files from one output folder to the next.
  return [...new Map(contracts.map((contract) => [JSON.stringify(contract), contract])).values()];
}

/** macOS leaves a `._` file beside each file that it copies to another kind of disk. */
function filesBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith(ENDING) && !/(^|[\\/])\._[^\\/]*$/.test(path))
    .sort()
    .map((path) => join(folder, path));
}

function contractsIn(file: string, appName: string): object[] {
  const content = parseFile(file);
  if (typeof content === 'object' && content && !Array.isArray(content))
    refuseUnknownKeys(content, Object.keys(builtContract.shape), file);
  const { data: built, error } = builtContract.safeParse(content);
  if (!built) throw malformed(file, error.issues);
  if (built.appName && built.appName !== appName)
    throw usage(`${file} is of the app ${built.appName}, not ${appName}.`);
  return built.topics.map((topic) => ({
    role: built.role,
    topic,
    messageType: built.messageTypeName,
    messageTypeVersion: built.messageTypeVersion,
    registryUrl: built.registryUrl,
    branch: built.registryBranch,
    commitHash: built.registryCommit,
    compatibilityMode: built.compatibilityMode,
    encryptionKeyId: built.encryptionKeyId,
  }));
}
