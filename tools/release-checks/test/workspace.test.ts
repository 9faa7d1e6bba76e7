import { execFileSync } from 'node:child_process';
import { Linter } from 'eslint';
import { readFileSync } from 'node:fs';

test.each([
  ['libs/avro/src/schema.ts', ['contract-service', 'cli', 'release-checks'], ['search-item-model']],
  [
    'apps/message-exchange/src/main.ts',
    ['search-item-host', 'cli', 'drill', 'bench', 'release-checks'],
    ['contract-service'],
  ],
  ['schema/mes-metadata-schema.json', ['message-exchange'], []],
  ['tools/build/src/bundle.ts', ['message-exchange', 'contract-service', 'search-item-host', 'cli'], ['avro']],
  ['docker/clamd.conf', ['message-exchange', 'drill', 'release-checks'], ['contract-service']],
  ['examples/landscape.yaml', ['contract-service', 'cli', 'release-checks'], ['message-exchange']],
  ['docs/operation/reference/settings.md', ['release-checks'], ['message-exchange']],
  ['k8s/components/monitoring/alerts.yaml', ['release-checks'], ['cli']],
  ['jest.config.js', ['avro', 'message-exchange'], []],
])('a change to %s affects the projects that run or read it', (file, affected, spared) => {
  const command = ['nx', 'show', 'projects', '--affected', '--json', `--files=${file}`];
  const projects = JSON.parse(execFileSync('npx', command, { encoding: 'utf8' }));
  expect([
    affected.filter((name) => !projects.includes(name)),
    spared.filter((name) => projects.includes(name)),
  ]).toEqual([[], []]);
});

test.each([
  ['outbound/a.js', '../messages/store/tables/b.js', 0],
  ['messages/store/tables/a.js', '../../../settings.js', 0],
  ['messages/store/tables/a.js', '../../transitions.js', 0],
  ['messages/store/tables/a.js', '../../../outbound/b.js', 1],
  ['messages/store/tables/a.js', '../../b.js', 1],
  ['unlisted/a.js', '../messages/b.js', 1],
  ['outbound/a.js', '../unlisted/b.js', 1],
])('lint finds, when %s imports %s, %i faults', async (file, target, faults) => {
  const rule = (await import(`${process.cwd()}/tools/setup/folder-order.js`)).default;
  const config = {
    plugins: { own: { rules: { order: rule } } },
    rules: { 'own/order': ['error', JSON.parse(readFileSync('folders.json', 'utf8'))] },
  };
  const filename = `${process.cwd()}/apps/message-exchange/src/${file}`;
  expect(new Linter().verify(`import '${target}';`, config, filename)).toHaveLength(faults);
});
