import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { mavenDependencies, preparePython, scratchFolder } from '@waypost/testing';

const own = (path) => fileURLToPath(new URL(path, import.meta.url));
const run = async (program, args) =>
  (await promisify(execFile)(program, args, { maxBuffer: 1e9, timeout: 200_000 })).stdout;
const JAVA = ['-XX:TieredStopAtLevel=1', '-Dstdout.encoding=UTF-8', '-Dfile.encoding=UTF-8'];

/** Each event with its partition. The two languages write a time differently. */
function eventsIn(printed) {
  const lines = printed.split('\n').filter((line) => line.startsWith('['));
  return lines.map((line) => JSON.parse(line, (name, value) => (name === 'created' ? new Date(value) : value)));
}

/** Gives a function that reads a topic into the classes that Apache Avro's compiler makes of this IDL file. */
export async function javaConsumer(schemaFile, importPath) {
  const folder = scratchFolder();
  const jars = [await mavenDependencies('avro'), await mavenDependencies('kafka')].map((each) => join(each, '*'));
  const classPath = ['-cp', [folder, importPath, ...jars].join(delimiter)];
  await run('java', [...JAVA, ...classPath, own('java/CompileSchema.java'), schemaFile, folder]);
  const generated = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('.java'));
  await run('javac', [
    ...classPath,
    '-proc:none',
    '-d',
    folder,
    own('java/ReadEvents.java'),
    ...generated.map((path) => join(folder, path)),
  ]);
  const trust = '-Dorg.apache.avro.SERIALIZABLE_PACKAGES=org.example';
  return async (...args) => eventsIn(await run('java', [...JAVA, trust, ...classPath, 'ReadEvents', ...args]));
}

export async function readWithPython(...args) {
  return eventsIn(await run(await preparePython(), [own('python/read_events.py'), ...args]));
}
