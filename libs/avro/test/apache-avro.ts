import { execFile, spawn, type ChildProcessByStdio } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { mavenDependencies } from '@waypost/testing';

const SOURCES = fileURLToPath(new URL('judge', import.meta.url));

/** Each release that judges, with its folder in `libs/testing/maven`. */
const RELEASES = { '1.11.5': 'avro-1.11.5', '1.12.1': 'avro', '1.12.2': 'avro-1.12.2' };

/** Most code runs only for one batch, so the optimising compiler would cost more time than it saves. */
const JAVA_OPTIONS = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-Xmx1g',
  '-XX:SoftRefLRUPolicyMSPerMB=1',
  '-Dslf4j.internal.verbosity=ERROR',
];

export interface Trial {
  reader: unknown;
  writer: unknown;
  /** Whether to read with generated classes too. Compiling them takes far longer than decoding. */
  withClasses: boolean;
}

export interface Verdict {
  failure: string | null;
  /** How many of the modes (generic or generated, fast or classic) were tried. */
  modes: number;
  /** By Avro's `SchemaCompatibility`. */
  passesCheck: boolean;
}

/** Apache Avro's Java decoders, in a process of their own. */
export class ApacheAvro {
  private readonly answers: AsyncIterator<string, undefined>;

  private constructor(
    private readonly folder: string,
    private readonly java: ChildProcessByStdio<Writable, Readable, null>,
  ) {
    this.answers = createInterface(java.stdout)[Symbol.asyncIterator]();
  }

  static async start(release: keyof typeof RELEASES): Promise<ApacheAvro> {
    const jars = await mavenDependencies(RELEASES[release]);
    const folder = mkdtempSync(join(tmpdir(), 'waypost-judge-'));
    const classPath = [folder, ...readdirSync(jars).map((jar) => join(jars, jar))].join(delimiter);
    const sources = readdirSync(SOURCES).map((file) => join(SOURCES, file));
    await promisify(execFile)('javac', ['-encoding', 'UTF-8', '-cp', classPath, '-d', folder, ...sources]);
    const java = spawn('java', [...JAVA_OPTIONS, '-cp', classPath, 'Judge'], { stdio: ['pipe', 'pipe', 'inherit'] });
    return new ApacheAvro(folder, java);
  }

  async decode(pairs: Trial[]): Promise<Verdict[]> {
    const folder = mkdtempSync(join(this.folder, 'batch-'));
    this.java.stdin.write(`${JSON.stringify({ folder, pairs })}\n`);
    const { value } = await this.answers.next();
    if (value === undefined) throw new Error('The judge has ended');
    rmSync(folder, { recursive: true });
    return JSON.parse(value);
  }

  stop(): void {
    this.java.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
