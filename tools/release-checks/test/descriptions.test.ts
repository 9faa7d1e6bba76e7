import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { startStack } from '@waypost/local-stack';
import { freePort, has, LocalService, newDatabase, send } from '@waypost/testing';
import { parse } from 'yaml';
import { runService, SERVICES, settingsOf } from './settings-check.js';

const stack = await startStack();
const { rules } = parse(readFileSync('k8s/monitoring/alerts.yaml', 'utf8')).groups[0];

test.each([
  ['partner-v4', 'exchange'],
  ['partner-v3', 'exchange'],
  ['internal-v3', 'exchange'],
  ['partner-v4-tracking', 'exchange'],
  ['internal-v3-tracking', 'exchange'],
  ['partner-v4-uploads', 'exchange'],
  ['partner', 'exchange'],
  ['contracts', 'contracts'],
  ['search-items', 'searchItems'],
])('the API %s is as its committed description says; UPDATE_OPENAPI=1 rewrites that', async (group, service) => {
  const [{ json }, file] = [await send(`${stack[service].url}/v3/api-docs/${group}`), `docs/openapi/${group}.json`];
  if (process.env.UPDATE_OPENAPI && !process.env.CI) writeFileSync(file, `${JSON.stringify(json, null, 2)}\n`);
  expect(json).toEqual(JSON.parse(readFileSync(file, 'utf8')));
});

test('the settings page has every setting, and no other', () => {
  const documented = [...readFileSync('docs/settings.md', 'utf8').matchAll(/^\| `([a-z][\w.-]+)`/gm)].map(
    ([, name]) => `svc.${name}`,
  );
  expect(documented.sort()).toEqual([...new Set(SERVICES.flatMap(settingsOf))].sort());
});

test.each(SERVICES)('the errors page has the catalogue of %s, and nothing else', (service) => {
  const sections = readFileSync('docs/errors.md', 'utf8').split(/^## /m);
  const rows = sections
    .filter((section) => section.startsWith('Every service') || section.startsWith(service))
    .flatMap((section) => [...section.matchAll(/^\| (\d+) +\| `(\w+)` +\| (.*?) +\|$/gm)]);
  const documented = rows.map(([, status, code, meaning]) => [code, [Number(status), meaning]]);
  expect(Object.fromEntries(documented)).toEqual(JSON.parse(runService(service, '--list-errors')));
});

test('every alert has a runbook entry, and uses metrics that a service has', async () => {
  const consuming = await LocalService.start('search-item-host', {
    'datasource.url': await newDatabase(),
    'security.oauth2.resourceserver': { systemName: 'a', authorizationServer: { issuer: stack.access.ownIssuerUrl } },
    'kafka.bootstrap-servers': [`127.0.0.1:${await freePort()}`],
    'searchitem.opensearch.url': `http://127.0.0.1:${await freePort()}`,
  });
  const answers = await Promise.all(
    [stack.exchange, stack.contracts, consuming].map(({ url }) => send(`${url}/metrics`)),
  );
  const metrics = answers.flatMap(({ text }) => [...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name));
  const used = rules
    .flatMap(({ expr }) => expr.match(/\b[a-z]+(_[a-z]+){2,}\b(?!\()/g) ?? [])
    .map((name) => name.replace(/_bucket$/, ''));
  expect([used.length > 5, used.filter((name) => !metrics.includes(name))]).toEqual([true, []]);
  expect(readFileSync('docs/runbook.md', 'utf8').match(/(?<=^## ).*/gm)).toEqual(rules.map(({ alert }) => alert));
  expect(rules.map(({ annotations }) => annotations.runbook)).toEqual(
    rules.map(({ alert }) => `docs/runbook.md#${alert.toLowerCase()}`),
  );
});

(has('the alert rules', 'promtool') ? test : test.skip)('Prometheus accepts the alert rules', () => {
  expect(spawnSync('promtool', ['check', 'rules', 'k8s/monitoring/alerts.yaml'], { encoding: 'utf8' })).toMatchObject({
    status: 0,
  });
});
