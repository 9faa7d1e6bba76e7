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

const [APPS, SCHEMAS, CANDIDATES, ON_THE_WAY] = [200, 5, 50, 30];
const authorization = `Basic ${btoa('bench:bench')}`;

/** Each version has thirty fields and one optional field more than the last, so every comparison runs to its end. */
function versions(count: number): Record<string, string> {
  const fields = (n: number): string =>
    Array.from({ length: 30 + n }, (_, field) => `string? f${field} = null;`).join(' ');
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`1.${n}.0`, fields(n)]));
}

/** Each version needs one field that only the four on either side of it have too, so the way to the last is long. */
function driftingVersions(count: number): Record<string, string> {
  const common = Array.from({ length: 30 }, (_, field) => `string? f${field} = null;`).join(' ');
  const near = (n: number): string[] =>
    Array.from({ length: 2 * SCHEMAS - 1 }, (_, at) => `int n${n + at}${at === SCHEMAS - 1 ? '' : ' = 0'};`);
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`1.${n}.0`, `${common} ${near(n).join(' ')}`]));
}

/** Asks for a path below `/api`, and times an answer that has `pattern` so many times. */
type Timer = (path: string, pattern: RegExp, times: number) => () => Promise<number>;

const UPDATES = `depupdate/message-types/org.example.messagetype.shop:order-event?currentValue=1.${SCHEMAS - 1}.0`;
const updateQuery = (timer: Timer): (() => Promise<number>) => timer(UPDATES, /"version"/g, CANDIDATES);

/** Each app has `history` uploaded and deployed versions. */
async function landscape(
  root: string,
  gitUrl: string,
  name: string,
  { types = 100, history = 10, order = versions(SCHEMAS + CANDIDATES) },
): Promise<Timer> {
  const others = Array.from({ length: types - 1 }, (_, n) => Object.entries(eventFiles(`Other${n}Event`, versions(3))));
  new TestRegistry(join(root, name), {
    ...Object.fromEntries(others.flat()),
    ...eventFiles('OrderEvent', order),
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
  return (path, pattern, times) => () =>
    millisecondsOf(async () => {
      const { text } = await send(`${url}/api/${path}`, { headers: { authorization } });
      if ((text.match(pattern)?.length ?? 0) !== times) throw new Error(`Unexpected answer: ${text.slice(0, 300)}`);
    });
}

export async function contracts({ rounds }: Plan): Promise<void> {
  const root = scratchFolder();
  const { url } = await serveGit(root, { login: 'bench:bench' });
  const timer = await landscape(root, url, 'usual', {});
  const usual = updateQuery(timer);
  const args = ['-c', `http.extraHeader=Authorization: ${authorization}`, 'ls-remote', `${url}/usual`];
  const listRemote = (): Promise<number> => millisecondsOf(() => promisify(execFile)('git', args));
  report('Update query, beside git ls-remote', 'ms', await paired(20 * rounds, usual, listRemote));
  const strict = timer(`${UPDATES}&strict=true`, /"version"/g, CANDIDATES);
  report('Strict update query, beside the usual', 'ms', await paired(20 * rounds, strict, usual));
  const drifting = await landscape(root, url, 'drifting', { order: driftingVersions(ON_THE_WAY) });
  const migration = drifting(`migrations/OrderEvent?to=1.${ON_THE_WAY - 1}.0`, /"shortest":true/g, 1);
  const updates = drifting(UPDATES, /"releases"/g, 1);
  report('Migration, beside an update query for that type', 'ms', await paired(20 * rounds, migration, updates));
  // New processes on both sides, so that neither is the warmer.
  for (const [index, [what, size]] of Object.entries({
    'ten times the history': { history: 100 },
    'ten times the types': { types: 1000 },
  }).entries()) {
    const [larger, beside] = [
      await landscape(root, url, `larger${index}`, size),
      await landscape(root, url, `beside${index}`, {}),
    ];
    report(
      `Update query with ${what}, beside the usual`,
      'ms',
      await paired(20 * rounds, updateQuery(larger), updateQuery(beside)),
    );
  }
}
