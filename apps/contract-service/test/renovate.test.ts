import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventFiles, has, Program, scratchFolder, writeFiles } from '@waypost/testing';
import { COORDINATE, FIELDS, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const PAID = 'org.example.messagetype.shop:paid-event';

let modules = 0;
function pom(versions) {
  const dependencies = Object.entries(versions).map(([coordinate, version]) => {
    const [groupId, artifactId] = coordinate.split(':');
    return `<dependency><groupId>${groupId}</groupId><artifactId>${artifactId}</artifactId><version>${version}</version></dependency>`;
  });
  return `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>m${modules++}</artifactId><version>1</version><properties><v>1.0.0</v></properties><dependencies>${dependencies.join('')}</dependencies></project>`;
}

(has('the Renovate presets', 'renovate') ? describe : describe.skip)('real Renovate', () => {
  let service;
  beforeAll(async () => {
    service = await startContracts();
    const registry = newRegistry({
      ...eventFiles(TYPE, FIELDS),
      ...eventFiles('PaidEvent', { '1.0.0': 'int a;', '1.10.0': 'string a;' }),
    });
    const { deploy, contract } = await landscapeOn(service, registry, 'PROD').withPair();
    await deploy('bank', [contract('PRODUCER', '1.0.0', { messageType: 'PaidEvent', topic: 'paid' })]);
    const staging = landscapeOn(service, registry, 'Q A');
    await staging.deploy('shop', [contract('PRODUCER', '2.0.0')]);
    await staging.deploy('billing', [contract('CONSUMER', '2.0.0')]);
    const rolledBack = landscapeOn(service, registry, 'BACKLOG');
    await rolledBack.deploy('shop', [contract('PRODUCER', '2.0.0')]);
    await rolledBack.withPair();
  });

  /** Gives, for each dependency, what is proposed. */
  async function run(presets, files) {
    const [project, home] = [writeFiles(scratchFolder(), files), scratchFolder()];
    writeFileSync(
      join(project, 'renovate.json'),
      JSON.stringify({ extends: presets.map((preset) => `${service.url}/api/presets/${preset}`) }),
    );
    const hostRules = [
      { enabled: false },
      { matchHost: service.url, enabled: true, allowInternal: true, username: 'reader', password: 'reader-password' },
    ];
    writeFileSync(
      join(home, 'config.json'),
      JSON.stringify({ hostRules, baseDir: home, reportType: 'file', reportPath: join(home, 'report.json') }),
    );
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      RENOVATE_CONFIG_FILE: join(home, 'config.json'),
      RENOVATE_X_IGNORE_RE2: 'true',
    };
    const renovate = new Program('Renovate', ['renovate', '--platform=local'], { cwd: project, env });
    expect([await renovate.ended, renovate.output]).toEqual([0, expect.not.stringMatching(/WARN|ERROR/)]);
    const { problems, packageFiles } = JSON.parse(readFileSync(join(home, 'report.json'), 'utf8')).repositories.local;
    const deps = (packageFiles.maven ?? packageFiles.gradle).flatMap(({ deps }) => deps);
    expect([...problems, ...deps.flatMap(({ warnings = [] }) => warnings)]).toEqual([]);
    return deps.map(({ updates, skipReason }) => skipReason ?? updates.map(({ newValue }) => newValue));
  }

  test.each([
    [[], '1.0.0', 'disabled'],
    [['global.json'], '1.0.0', ['1.10.0']],
    [['app-specific.json(billing)'], '1.0.0', ['1.10.0', '2.0.0']],
    [['app-specific.json(shop)'], '1.10.0', ['3.0.0']],
    [['app-specific.json(unknown)'], '1.0.0', []],
    [['global.json(q a)'], '1.0.0', ['2.0.0']],
    [['app-specific.json(billing, q a)'], '1.0.0', ['2.0.0']],
  ])('with the default and %j on %s it proposes %j, and raises no warning', async (presets, version, proposed) => {
    expect(await run(['default.json', ...presets], { 'pom.xml': pom({ [COORDINATE]: version }) })).toEqual([proposed]);
  });

  test('a strict preset leaves out what the strict gate would refuse', async () => {
    const files = { 'pom.xml': pom({ [COORDINATE]: '1.0.0' }) };
    expect(await run(['default.json', 'app-specific.json?strict=true(billing, backlog)'], files)).toEqual([['2.0.0']]);
  });

  test('a module on an older version than the one before it gets its own updates', async () => {
    const files = { 'a/pom.xml': pom({ [COORDINATE]: '1.10.0' }), 'b/pom.xml': pom({ [COORDINATE]: '1.0.0' }) };
    expect(await run(['default.json', 'global.json'], files)).toEqual([[], ['1.10.0']]);
  });

  test('a version that a type shares with another dependency is left alone, and one of its own is raised', async () => {
    const catalog = (...coordinates) =>
      `[versions]\nv = "1.0.0"\n[libraries]\n${coordinates.map((module, at) => `l${at} = { module = "${module}", version.ref = "v" }`).join('\n')}`;
    const files = {
      'a/pom.xml': pom({ [COORDINATE]: '${v}', [PAID]: '${v}' }),
      'b/pom.xml': pom({ [COORDINATE]: '${v}' }),
      'c/pom.xml': pom({ [COORDINATE]: '${v}', 'org.example:library': '${v}' }),
    };
    const presets = ['default.json', 'global.json'];
    const [alone, both] = [['1.10.0'], ['disabled', 'disabled']];
    expect(await run(presets, files)).toEqual([...both, alone, ...both]);
    expect(await run(presets, { 'gradle/libs.versions.toml': catalog(COORDINATE, PAID) })).toEqual(both);
    expect(await run(presets, { 'gradle/libs.versions.toml': catalog(COORDINATE) })).toEqual([alone]);
  });
});
