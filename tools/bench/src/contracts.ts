import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  eventFiles,
  LocalService,
  newDatabase,
  scratchFolder,
  send,
  serveGit,
  sql,
  TestRegistry,
} from '@waypost/testing';
import { expectStatus, millisecondsOf, paired, report, type Plan } from './measure.js';

const [APPS, SCHEMAS, CANDIDATES] = [200, 5, 50];
const authorization = `Basic ${btoa('bench:bench')}`;

/** Each version has thirty fields and one optional field more than the last, so every comparison runs to its end. */
function versions(count: number): Record<string, string> {
  const fields = (n: number): string =>
    Array.from({ length: 30 + n }, (_, field) => `string? f${field} = null;`).join(' ');
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`1.${n}.0`, fields(n)]));
}

/** Returns how to time one query. Each app has `history` uploaded and deployed versions. */
async function landscape(
  root: string,
  gitUrl: string,
  name: string,
  { types = 100, history = 10 },
): Promise<() => Promise<number>> {
  const others = Array.from({ length: types - 1 }, (_, n) => Object.entries(eventFiles(`Other${n}Event`, versions(3))));
  new TestRegistry(join(root, name), {
    ...Object.fromEntries(others.flat()),
    ...eventFiles('OrderEvent', versions(SCHEMAS + CANDIDATES)),
  });
  const [databaseUrl, registryUrl] = [await newDatabase(), `${gitUrl}/${name}`];
  const { url } = await LocalService.start('contract-service', {
    'datasource.url': databaseUrl,
    'messagecontract.users.write-users': [{ username: 'bench', password: 'bench' }],
    'messagecontract.registry': {
      allowedUrls: [gitUrl],
      credentials: [{ url: gitUrl, username: 'bench', password: 'bench' }],
    },
  });
  for (let app = 0; app < APPS; app++) {
    const contract = {
      messageType: 'OrderEvent',
      messageTypeVersion: `1.${app % SCHEMAS}.0`,
      topic: 'orders',
      role: app % 2 ? 'CONSUMER' : 'PRODUCER',
      registryUrl,
      branch: 'main',
    };
    expectStatus(
      await send(`${url}/api/contracts/app${app}/now`, {
        method: 'PUT',
        headers: { authorization },
        body: JSON.stringify({ contracts: [contract] }),
      }),
      201,
    );
    await send(`${url}/api/deployments/app${app}/now/PROD`, { method: 'PUT', headers: { authorization } });
  }
  const older = `generate_series(2, ${history}) n`;
  await sql(
    databaseUrl,
    `INSERT INTO upload (app_name, app_version, uploaded_at) SELECT app_name, n, now() - interval '1 day' FROM upload, ${older};
     INSERT INTO contract SELECT (jsonb_populate_record(c, jsonb_build_object('app_version', n::text))).* FROM contract c, ${older};
     INSERT INTO deployment (environment, app_name, app_version) SELECT environment, app_name, n FROM deployment, ${older};
     ANALYZE`,
  );
  const query = `${url}/api/depupdate/message-types/org.example.messagetype.shop:order-event?currentValue=1.${SCHEMAS - 1}.0`;
  return () =>
    millisecondsOf(async () => {
      const { text } = await send(query, { headers: { authorization } });
      if (text.match(/"version"/g)?.length !== CANDIDATES) throw new Error(`Unexpected releases: ${text}`);
    });
}

export async function contracts({ rounds }: Plan): Promise<void> {
  const root = scratchFolder();
  const { url } = await serveGit(root, { login: 'bench:bench' });
  const usual = await landscape(root, url, 'usual', {});
  const args = ['-c', `http.extraHeader=Authorization: ${authorization}`, 'ls-remote', `${url}/usual`];
  const listRemote = (): Promise<number> => millisecondsOf(() => promisify(execFile)('git', args));
  report('Update query, beside git ls-remote', 'ms', await paired(20 * rounds, usual, listRemote));
  // New processes on both sides, so that neither is the warmer.
  for (const [index, [what, size]] of Object.entries({
    'ten times the history': { history: 100 },
    'ten times the types': { types: 1000 },
  }).entries()) {
    const [larger, beside] = [
      await landscape(root, url, `larger${index}`, size),
      await landscape(root, url, `beside${index}`, {}),
    ];
    report(`Update query with ${what}, beside the usual`, 'ms', await paired(20 * rounds, larger, beside));
  }
}
