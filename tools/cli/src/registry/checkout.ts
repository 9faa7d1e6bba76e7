import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { usage } from '../failure.js';

const MAX_GIT_OUTPUT_BYTES = 1_000_000_000;

/** git sets these for a hook. They hold for the hook's own folder, and mislead git in any other. */
const OF_A_HOOK = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

/** The repository that a folder is in. */
export class Checkout {
  private constructor(
    readonly root: string,
    /** The folder's path from the root, with a slash at its end unless it is empty. */
    readonly prefix: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** The variables count only for a working tree that has no `.git` of its own. */
  static around(folder: string): Checkout {
    const { GIT_DIR, GIT_WORK_TREE = '.' } = process.env;
    const plain = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_A_HOOK.includes(name)));
    const isFound = !GIT_DIR || spawnSync('git', ['-C', folder, 'rev-parse'], { env: plain }).status === 0;
    const env = isFound ? plain : { ...plain, GIT_DIR: resolve(GIT_DIR), GIT_WORK_TREE: resolve(GIT_WORK_TREE) };
    const ask = (what: string): string => String(run(folder, ['rev-parse', what], env)).replace(/\n$/, '');
    if (ask('--is-inside-work-tree') !== 'true') throw usage(`${folder} is not in a working tree of git.`);
    return new Checkout(ask('--show-toplevel'), ask('--show-prefix'), env);
  }

  /** Runs in the repository's root. */
  git(args: string[], input?: string): Buffer {
    return run(this.root, ['--literal-pathspecs', ...args], this.env, input);
  }

  /** What a command prints with `-z`, for the files below a folder. */
  entries(args: string[], prefix: string): string[] {
    const printed = String(this.git([...args, '--', ...(prefix ? [prefix] : [])]));
    return printed.split('\0').filter(Boolean);
  }
}

function run(folder: string, args: string[], env: NodeJS.ProcessEnv, input?: string): Buffer {
  const options = { input, env, maxBuffer: MAX_GIT_OUTPUT_BYTES };
  const { status, stdout, stderr, error } = spawnSync('git', ['-C', folder, ...args], options);
  if (status === 0) return stdout;
  throw usage(`git cannot read ${folder}: ${status === null ? (error?.message ?? '') : String(stderr).trim()}`);
}
