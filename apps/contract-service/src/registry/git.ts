import { spawn } from 'node:child_process';
import { Histogram } from 'prom-client';

const MAX_OUTPUT_BYTES = 256_000_000;
const INHERITED = /^(PATH|HOME|TMPDIR|SSH_AUTH_SOCK|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|(https?|no)_proxy)$/i;

const durations = new Histogram({
  name: 'contract_registry_operation_seconds',
  help: 'Time taken by git, by its command and whether it succeeded.',
  labelNames: ['command', 'outcome'],
  buckets: [0.01, 0.05, 0.25, 1, 5, 20, 60],
});

export class GitFailed extends Error {
  constructor(
    message: string,
    readonly timedOut = false,
  ) {
    super(message);
  }
}

export interface GitOptions {
  timeoutMs: number;
  /** Passed through the environment, which a process list does not show. */
  config?: Record<string, string>;
  environment?: Record<string, string>;
  /** Taken out of git's error output, which can repeat what a server sent. */
  secrets?: string[];
  input?: string;
}

/** Runs git with none of the machine's own git settings. When its time is up, it is killed with all its helpers. */
export function git([command = '', ...args]: string[], options: GitOptions): Promise<Buffer> {
  const stopTimer = durations.startTimer({ command });
  return new Promise<Buffer>((resolve, reject) => {
    const child = spawn('git', [command, ...args], { cwd: '/', env: environmentOf(options), detached: true });
    const output: Buffer[] = [];
    let [size, errors] = [0, ''];
    const kill = (failure: GitFailed): void => {
      reject(failure);
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    };
    const timer = setTimeout(
      () => kill(new GitFailed(`git ${command} took over ${options.timeoutMs / 1000} s.`, true)),
      options.timeoutMs,
    );
    child.on('error', (error) => reject(new GitFailed(`git cannot be started: ${error.message}`)));
    child.on('close', (code) => {
      clearTimeout(timer);
      const told = (options.secrets ?? []).reduce((text, secret) => text.replaceAll(secret, '***'), errors);
      if (code === 0) resolve(Buffer.concat(output));
      else reject(new GitFailed(`git ${command} failed: ${told.trim().slice(0, 1000)}`));
    });
    child.stdout.on('data', (data: Buffer) => {
      if ((size += data.length) > MAX_OUTPUT_BYTES)
        kill(new GitFailed(`git ${command} gave over ${MAX_OUTPUT_BYTES} bytes.`));
      else output.push(data);
    });
    child.stderr.on('data', (data: Buffer) => (errors = (errors + data.toString()).slice(0, 65_536)));
    child.stdin.on('error', () => undefined).end(options.input);
  }).then(
    (output) => {
      stopTimer({ outcome: 'success' });
      return output;
    },
    (error: unknown) => {
      stopTimer({ outcome: 'failure' });
      throw error;
    },
  );
}

function environmentOf({ config = {}, environment }: GitOptions): NodeJS.ProcessEnv {
  const entries = Object.entries(config);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_CONFIG_COUNT: String(entries.length),
    ...Object.fromEntries(entries.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(entries.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
    ...environment,
  };
}
