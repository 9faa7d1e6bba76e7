import { execSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { startStack } from '@waypost/local-stack';
import {
  atStop,
  eventually,
  freePort,
  has,
  LocalService,
  newDatabase,
  Program,
  scratchFolder,
  send,
  writeFiles,
} from '@waypost/testing';
import { parse } from 'yaml';
import { FAULTS } from './alert-faults.js';
import { SERVICES } from './settings-check.js';

const COMPONENT = 'k8s/components/monitoring';
const read = (file) => readFileSync(file, 'utf8');
const { rules } = parse(read(`${COMPONENT}/alerts.yaml`)).spec.groups[0];
const dashboard = JSON.parse(read(`${COMPONENT}/dashboard.json`));
const queries = dashboard.panels.flatMap(({ title, targets = [] }) => targets.map((target) => ({ title, ...target })));
const names = rules.map(({ alert }) => alert);

test('every alert has an entry in the runbook, and links to it', () => {
  const runbook = 'docs/operation/reference/runbook.md';
  expect(read(runbook).match(/(?<=^## ).*/gm)).toEqual(names);
  expect(rules.map(({ annotations }) => annotations.runbook)).toEqual(
    names.map((name) => `${runbook}#${name.toLowerCase()}`),
  );
});

test('every alert has a fault that these tests fire it with', () => {
  expect([...new Set(FAULTS.map(({ alert }) => alert))]).toEqual(names);
});

(has('the alert rules', 'promtool') ? describe : describe.skip)("the manual's rule file, in simulated time", () => {
  const MINUTES = 380;
  const folder = scratchFolder();
  beforeAll(() => {
    symlinkSync(resolve('k8s'), join(folder, 'k8s'));
    execSync(/^sed .*/m.exec(read('docs/operation/set-up-monitoring.md'))[0], { cwd: folder });
  });

  /** Each service is up, unless `given` says otherwise. */
  function seriesOf(given, job) {
    const withJob = (series, name) =>
      `${series.includes('{') ? series.slice(0, -1) + ',' : series + '{'}job="${name}"}`;
    const all = {
      ...Object.fromEntries(SERVICES.map((name) => [withJob('up', name), () => 1])),
      ...Object.fromEntries(Object.entries(given).map(([series, at]) => [withJob(series, job), at])),
    };
    return Object.entries(all).map(([series, at]) => ({ series, values: `${at(0)}+${at(1) - at(0)}x${MINUTES}` }));
  }

  function expectFiring(cases) {
    const tests = cases.map(({ input_series, alert, job }) => ({
      interval: '1m',
      input_series,
      promql_expr_test: [
        {
          expr: 'count by (alertname, job) (ALERTS{alertstate="firing"})',
          eval_time: `${alert === 'ContractUpdatesWithheld' ? MINUTES : 35}m`,
          exp_samples: alert ? [{ labels: `{alertname="${alert}",job="${job}"}`, value: 1 }] : [],
        },
      ],
    }));
    writeFiles(folder, { 'cases.json': JSON.stringify({ rule_files: ['waypost-rules.yaml'], tests }) });
    const { status, stderr } = spawnSync('promtool', ['test', 'rules', 'cases.json'], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect([stderr.trim(), status]).toEqual(['', 0]);
  }

  test("fires each fault's alert, and no other, once the fault has lasted", () => {
    expectFiring(FAULTS.map(({ alert, job, bad }) => ({ input_series: seriesOf(bad, job), alert, job })));
  });

  test.each(SERVICES)('fires WaypostDown when %s has no pod at all', (job) => {
    const others = seriesOf({}).filter(({ series }) => !series.includes(job));
    expectFiring([{ input_series: others, alert: 'WaypostDown', job }]);
  });
});

(has('the alerts and the dashboard', 'prometheus') ? describe : describe.skip)('a real Prometheus', () => {
  let api, stack, time;
  const query = async (expr) => (await api('query', { query: expr, time })).result;
  const alertsIn = async (namespace) =>
    (await api('alerts')).alerts.filter(({ labels, state }) => labels.namespace === namespace && state === 'firing');

  /** Plays one service for each side of each fault. */
  async function serveFaults() {
    const scrapes = {};
    const server = createServer(({ url }, response) => {
      const [side, number] = url.slice(1).split('-');
      const { up, ...series } = FAULTS[number][side];
      const step = (scrapes[url] = (scrapes[url] ?? 0) + 1);
      response.writeHead(up?.(step) === 0 ? 503 : 200, { 'content-type': 'text/plain; version=0.0.4' });
      response.end(
        Object.entries(series)
          .map(([name, at]) => `${name} ${at(step)}\n`)
          .join(''),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atStop(() => server.close().closeAllConnections());
    return FAULTS.flatMap(({ job, number }) =>
      [`bad-${number}`, `good-${number}`].map((namespace) => ({
        targets: [`127.0.0.1:${server.address().port}`],
        labels: { job, namespace, __metrics_path__: `/${namespace}` },
      })),
    );
  }

  beforeAll(async () => {
    stack = await startStack();
    // Nothing listens at these two ports, but only with the settings does the host have all its metrics.
    const host = await LocalService.start('search-item-host', {
      'datasource.url': await newDatabase(),
      'security.oauth2.resourceserver': { systemName: 'a', authorizationServer: { issuer: stack.access.ownIssuerUrl } },
      'kafka.bootstrap-servers': [`127.0.0.1:${await freePort()}`],
      'searchitem.opensearch.url': `http://127.0.0.1:${await freePort()}`,
    });
    const withheld = await send(
      `${stack.contracts.url}/api/depupdate/message-types/org.example:unused-event?currentValue=1.0.0`,
      {
        headers: { authorization: `Basic ${btoa(`reader:${stack.access.secret}`)}` },
      },
    );
    expect(withheld.status).toBe(200);

    const [{ path }] = parse(read(`${COMPONENT}/pod-monitor.yaml`)).spec.podMetricsEndpoints;
    const services = [stack.exchange, stack.contracts, host].map(({ url }, index) => ({
      targets: [new URL(url).host],
      labels: { job: SERVICES[index], namespace: 'waypost', __metrics_path__: path },
    }));
    const folder = writeFiles(scratchFolder(), {
      // An alert waits for up to six hours, which only simulated time can cover.
      'rules.json': JSON.stringify({
        groups: [{ name: 'waypost', rules: rules.map((rule) => ({ ...rule, for: '0s' })) }],
      }),
      'prometheus.json': JSON.stringify({
        global: { scrape_interval: '1s', evaluation_interval: '1s' },
        rule_files: ['rules.json'],
        scrape_configs: [
          { job_name: 'services', scrape_interval: '3s', static_configs: services },
          { job_name: 'faults', static_configs: await serveFaults() },
        ],
      }),
    });
    const address = `127.0.0.1:${await freePort()}`;
    const flags = ['--config.file=prometheus.json', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
    const prometheus = new Program('Prometheus', ['prometheus', ...flags], { cwd: folder, stopSignal: 'SIGKILL' });
    await prometheus.until(
      async () => (await send(`http://${address}/-/ready`).catch(() => undefined))?.status === 200,
    );
    api = async (route, parameters) => {
      const { json } = await send(`http://${address}/api/v1/${route}`, { query: parameters });
      if (json.status !== 'success') throw new Error(json.error);
      return json.data;
    };
    await eventually(
      'each target has been scraped three times, and each service has answered twice',
      async () =>
        (await query('count_over_time(up[5m]) >= 3')).length === services.length + 2 * FAULTS.length &&
        (await query('sum_over_time(up{namespace="waypost"}[5m]) >= 2')).length === services.length,
      90,
    );
    // A later scrape may time out on a busy machine, so queries ask about a moment at which all three had answered.
    const [{ value }] = await eventually('all three are up', async () => {
      const up = await query('up{namespace="waypost"} == 1');
      return up.length === services.length && up;
    });
    [time] = value;
  });

  test.each(FAULTS)('fires $alert for $series of $job', async ({ alert, job, number }) => {
    const alerts = await eventually('it fires', async () => {
      const firing = await alertsIn(`bad-${number}`);
      return firing.length > 0 && firing;
    });
    expect(alerts).toMatchObject([{ labels: { alertname: alert, job } }]);
    // A label that the rule's query drops leaves a gap in the sentence.
    expect(alerts[0].annotations.summary).toMatch(/^\S+( \S+)*\w\.$/);
  });

  test('fires nothing just short of each fault', async () => {
    expect((await api('alerts')).alerts.filter(({ labels }) => labels.namespace?.startsWith('good-'))).toEqual([]);
  });

  test.each(FAULTS.filter(({ series }) => series !== 'up'))(
    'finds the metric and the labels of $series in the real $job',
    async ({ series, job }) => {
      const [name, ...labels] = series.match(/^\w+|\w+(?==)/g);
      const [{ metric }] = await query(`${name}{namespace="waypost",job="${job}"}`);
      expect(Object.keys(metric).sort()).toEqual(['__name__', 'instance', 'job', 'namespace', ...labels].sort());
    },
  );

  test('fires for the real host, which cannot reach its broker', async () => {
    const find = async () =>
      (await alertsIn('waypost')).find(({ labels }) => labels.alertname === 'SearchConsumerStopped');
    expect((await eventually('it fires', find)).labels.job).toBe('search-item-host');
  });

  test.each(queries)('has real data for the line $legendFormat of the panel $title', async ({ expr, legendFormat }) => {
    const [{ metric }] = await query(expr.replaceAll('$namespace', 'waypost').replaceAll('$__rate_interval', '5m'));
    expect(Object.keys(metric).sort()).toEqual((legendFormat.match(/(?<=\{\{)\w+/g) ?? []).sort());
  });

  test("has values for the dashboard's choice of a namespace", async () => {
    const variable = dashboard.templating.list.find(({ name }) => name === 'namespace');
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(variable.query);
    expect(await api(`label/${label}/values`, { 'match[]': metric })).toEqual(['waypost']);
  });

  test("has each service's version, which is that of package.json", async () => {
    const { version } = JSON.parse(read('package.json'));
    const builds = await query('waypost_build_info == 1');
    expect(builds.map(({ metric }) => [metric.job, metric.version]).sort()).toEqual(
      SERVICES.map((job) => [job, version]).sort(),
    );
  });

  test('has 0 for the scanning of an exchange that does not scan', async () => {
    expect((await query('exchange_scanning_enabled')).map(({ value }) => value[1])).toEqual(['0']);
  });
});
