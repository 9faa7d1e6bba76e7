import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { has, Program, scratchFolder } from '@waypost/testing';
import { COORDINATE, landscapeOn, startContracts } from './contract-service.js';

(has('the Renovate presets', 'renovate') ? describe : describe.skip)('real Renovate', () => {
  let service;
  beforeAll(async () => {
    service = await startContracts();
    await landscapeOn(service, undefined, 'PROD').withPair();
  });

  async function run(presets, version) {
    const [project, home] = [scratchFolder(), scratchFolder()];
    const [groupId, artifactId] = COORDINATE.split(':');
    const dependency = `<dependency><groupId>${groupId}</groupId><artifactId>${artifactId}</artifactId><version>${version}</version></dependency>`;
    writeFileSync(
      join(project, 'pom.xml'),
      `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version><dependencies>${dependency}</dependencies></project>`,
    );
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
    const [{ updates, warnings = [], skipReason }] = packageFiles.maven[0].deps;
    return { proposed: updates.map(({ newValue }) => newValue), complaints: [...problems, ...warnings], skipReason };
  }

  test.each(
    [
      [['default.json'], '1.0.0', [], 'disabled'],
      [['default.json', 'global.json'], '1.0.0', ['1.10.0']],
      [['default.json', 'app-specific.json(billing)'], '1.0.0', ['1.10.0', '2.0.0']],
      [['default.json', 'app-specific.json(shop)'], '1.10.0', ['3.0.0']],
      [['default.json', 'global.json'], '1.10.0', []],
      [['default.json', 'app-specific.json(unknown)'], '1.0.0', []],
    ].map((row) => [...row, undefined].slice(0, 4)),
  )('with %j on %s it proposes %j, and raises no warning', async (presets, version, proposed, skipReason) => {
    expect(await run(presets, version)).toEqual({ proposed, complaints: [], skipReason });
  });
});
