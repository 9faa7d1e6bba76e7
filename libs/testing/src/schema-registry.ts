import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, Program, scratchFolder } from '@waypost/local-stack';
import { mavenDependencies } from './maven.js';

/** Apicurio Registry on loopback, with its schemas in memory. `url` is the root of its Confluent API. */
export async function startSchemaRegistry(): Promise<{ url: string; program: Program }> {
  const [fetched, home, port] = [await mavenDependencies('schema-registry'), scratchFolder(), await freePort()];
  await promisify(execFile)('tar', ['-xzf', join(fetched, readdirSync(fetched)[0] ?? ''), '-C', home]);
  const jar = readdirSync(home).find((name) => name.endsWith('-runner.jar')) ?? '';
  const flags = ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`];
  const program = new Program('Apicurio Registry', ['java', ...flags, '-jar', jar], {
    cwd: home,
    stopSignal: 'SIGKILL',
  });
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  await program.until(() =>
    fetch(`${url}/subjects`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return { url, program };
}
