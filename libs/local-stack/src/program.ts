import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { accessSync, constants, createWriteStream } from 'node:fs';
import { delimiter, join } from 'node:path';
import { atStop } from './clean-up.js';
import { eventually } from './eventually.js';
import { LaunchError } from './launch-error.js';

const KEPT_OUTPUT = 1_000_000;
const STOP_PATIENCE_MS = 30_000;
/** A service may have millions of rows to migrate first. */
const START_PATIENCE_SECONDS = 600;

/** Waits for its input to end, which happens when this process dies, however that is. Then it stops the program. */
const GUARDIAN = 'read _; kill -s CONT "$0"; kill -s "$1" "$0"';

interface ProgramOptions extends SpawnOptions {
  stopSignal?: NodeJS.Signals;
  logFile?: string;
}

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A server that ends with `stopAll`, or with this process. Ctrl-C does not reach it, so that it stops in its turn. */
export class Program {
  /** The end of what it has written. */
  output = '';
  /** Gives the exit code, or null after a signal. */
  readonly ended: Promise<number | null>;
  running = true;
  private readonly child: ChildProcess;
  private readonly stopSignal: NodeJS.Signals;

  constructor(
    readonly name: string,
    [program = '', ...args]: string[],
    { stopSignal = 'SIGTERM', logFile, ...options }: ProgramOptions = {},
  ) {
    this.stopSignal = stopSignal;
    this.child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], detached: true, ...options });
    // A log that cannot be written must not take the program down.
    const log =
      logFile === undefined ? undefined : createWriteStream(logFile, { flags: 'a' }).on('error', () => undefined);
    const keep = (data: Buffer | Error): void => {
      this.output += data.toString();
      if (this.output.length > 2 * KEPT_OUTPUT) this.output = this.output.slice(-KEPT_OUTPUT);
      log?.write(data.toString());
    };
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.on('data', keep);
    const guardian = this.child.pid
      ? spawn('/bin/sh', ['-c', GUARDIAN, String(this.pid), stopSignal.slice(3)], {
          stdio: ['pipe', 'ignore', 'ignore'],
          detached: true,
        })
      : undefined;
    this.child.on('error', keep).on('exit', () => guardian?.kill('SIGKILL'));
    this.ended = new Promise((resolve) => {
      this.child.on('close', (code) => {
        this.running = false;
        log?.end();
        resolve(code);
      });
    });
    atStop(() => this.stop());
  }

  get pid(): number {
    return this.child.pid ?? NaN;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  async stop(signal = this.stopSignal): Promise<number | null> {
    this.signal(signal);
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), STOP_PATIENCE_MS);
    return this.ended.finally(() => clearTimeout(timer));
  }

  /** Waits for a sign of life, and fails with the program's last words if it ends first. */
  until<Result>(probe: () => Result | undefined | false | Promise<Result | undefined | false>): Promise<Result> {
    const check = (): ReturnType<typeof probe> => {
      if (!this.running)
        throw new LaunchError(`${this.name} ended while it was starting:\n${this.output.slice(-2000)}`);
      return probe();
    };
    return eventually(`${this.name} is ready`, check, START_PATIENCE_SECONDS);
  }
}
