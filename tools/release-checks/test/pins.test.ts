import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { findProgram, has, scratchFolder, writeFiles } from '@waypost/testing';
import { SERVICES } from './settings-check.js';

const read = (file) => readFileSync(file, 'utf8');
const textsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.(yaml|Dockerfile)$/.test(name))
    .map((name) => read(join(folder, name)));

test.each(['k8s/base', 'k8s/overlays', 'docker'])(
  "the images' tags in %s are the version of package.json",
  (folder) => {
    const tag = new RegExp(`waypost/(${SERVICES.join('|')})(?::|, newTag: )([\\w.-]+)`, 'g');
    const images = textsIn(folder).flatMap((text) =>
      [...text.matchAll(tag)].map(([, name, each]) => `${name}:${each}`),
    );
    const { version } = JSON.parse(read('package.json'));
    expect(new Set(images)).toEqual(new Set(SERVICES.map((name) => `${name}:${version}`)));
  },
);

test('the three images pin the same release of Node', () => {
  const pins = SERVICES.map((name) => /^ARG NODE_IMAGE=(.*)/m.exec(read(`docker/${name}.Dockerfile`))[1]);
  expect([...new Set(pins)]).toEqual([expect.stringMatching(/^node:\d+\.\d+\.\d+-/)]);
});

(has("this repository's Renovate configuration", 'renovate') ? describe : describe.skip)("Renovate's validator", () => {
  function validate(configuration) {
    // .ci/install puts only `renovate` on PATH, and keeps the validator and its Node in these folders.
    const beside = ['../node/bin', '../renovate/node_modules/.bin'].map((folder) =>
      join(dirname(findProgram('renovate')), folder),
    );
    const cwd = writeFiles(scratchFolder(), { 'renovate.json': configuration });
    const env = { PATH: [...beside, process.env.PATH].join(delimiter), HOME: cwd, RENOVATE_X_IGNORE_RE2: 'true' };
    const { status, stdout } = spawnSync('renovate-config-validator', ['--strict'], { cwd, env, encoding: 'utf8' });
    return { status, stdout };
  }

  test('accepts renovate.json', () => {
    expect(validate(read('renovate.json'))).toEqual({ status: 0, stdout: expect.stringContaining('renovate.json') });
  });

  test('refuses renovate.json with a misspelt option', () => {
    expect(validate(read('renovate.json').replace('"groupName"', '"groupNam"'))).toEqual({
      status: 1,
      stdout: expect.stringContaining('groupNam'),
    });
  });
});
