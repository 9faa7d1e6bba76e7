import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { writeFiles, type Files } from './write-files.js';

/** A git repository on the branch `main`. */
export class TestRegistry {
  readonly url: string;

  constructor(
    readonly folder: string,
    files: Files = {},
  ) {
    this.url = `file://${folder}`;
    mkdirSync(folder, { recursive: true });
    this.git('init', '--initial-branch=main');
    this.commit(files);
  }

  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };
    const settings = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', '-c', 'gc.auto=0'];
    return execFileSync('git', [...settings, ...args], {
      cwd: this.folder,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  /** Returns the commit's hash. */
  commit(files: Files): string {
    writeFiles(this.folder, files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=Change');
    return this.git('rev-parse', 'HEAD');
  }
}

/** The files of an event of the system `shop`, given the fields of its record in each version. */
export function eventFiles(name: string, fieldsByVersion: Record<string, string>): Files {
  const folder = `descriptor/shop/event/${name.toLowerCase()}`;
  const versions = Object.keys(fieldsByVersion).map((version) => ({ version, valueSchema: `${version}.avdl` }));
  const schemas = Object.entries(fieldsByVersion).map(([version, fields]): [string, string] => {
    return [`${folder}/${version}.avdl`, `@namespace("shop") protocol P {\n  record ${name} { ${fields} }\n}`];
  });
  return {
    [`${folder}/${name}.json`]: JSON.stringify({ eventName: name, definingSystem: 'SHOP', versions }),
    ...Object.fromEntries(schemas),
  };
}
