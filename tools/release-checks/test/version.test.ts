import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const manifestIn = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { version } = manifestIn('.');

test.each(['.', 'libs/search-item-api', 'libs/search-item-model', 'tools/cli/client'])(
  'the package in %s has the one version, and no licence',
  (folder) => {
    expect(manifestIn(folder)).toMatchObject({ version, license: 'UNLICENSED' });
  },
);

test('the library asks for the model of that version', () => {
  expect(manifestIn('libs/search-item-api').peerDependencies['@waypost/search-item-model']).toBe(version);
});

test('the command prints it', () => {
  expect(execFileSync(process.execPath, ['dist/tools/cli/main.js', '--version'], { encoding: 'utf8' })).toBe(
    `${version}\n`,
  );
});

test('the changelog starts with it', () => {
  expect(/^## (\S+)/m.exec(readFileSync('CHANGELOG.md', 'utf8'))[1]).toBe(version);
});
