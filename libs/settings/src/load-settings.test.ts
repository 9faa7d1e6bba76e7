import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@waypost/testing';
import fc from 'fast-check';
import { z } from 'zod';
import {
  duration,
  flag,
  loadSettings,
  parseSettings,
  port,
  section,
  settingNames,
  SettingsError,
  text,
} from './index.js';
import { unknownVariables } from './unknown-variables.js';

const schema = z.object({
  dataDir: text().default('./data'),
  server: section({ port: port().default(8080), enabled: flag().default(false), keep: duration().optional() }),
  hosts: z.array(text()).default([]),
  users: z.array(z.object({ username: text(), password: text() })).default([]),
});
const parse = (yaml, environment = {}) => parseSettings(schema, yaml, environment);

test('defaults apply to an empty file, and to empty values', () => {
  const defaults = { dataDir: './data', server: { port: 8080, enabled: false }, hosts: [], users: [] };
  for (const yaml of ['', '# nothing', 'svc:', 'svc:\n  server:\n  data-dir: ""'])
    expect(parse(yaml)).toEqual(defaults);
});

test.each([
  'svc: {server: {port: 90}, data-dir: d}',
  'svc.server.port: "90"\nsvc.dataDir: d',
  '---\nSVC: {Server.Port: 90, DATA_DIR: d}',
])('keys may be nested, dotted and in any case: %j', (yaml) =>
  expect(parse(yaml)).toMatchObject({ server: { port: 90 }, dataDir: 'd' }),
);

test('values are read by their setting, so a password stays as it was typed', () => {
  expect(parse('svc: {server: {enabled: Yes, keep: 2H}, users: [{username: no, password: 0010}]}')).toMatchObject({
    server: { enabled: true, keep: 7_200_000 },
    users: [{ username: 'no', password: '0010' }],
  });
});

test('the environment overrides the file, with lists as commas or JSON', () => {
  const environment = { SVC_SERVER_PORT: '91', SVC_HOSTS: 'a, b', SVC_USERS: '[{"username":"u","password":"p,q"}]' };
  expect(parse('svc: {server: {port: 90, enabled: true}, hosts: [c]}', environment)).toMatchObject({
    server: { port: 91, enabled: true },
    hosts: ['a', 'b'],
    users: [{ username: 'u', password: 'p,q' }],
  });
});

test.each([
  ['svc: {server: {prot: 1}}', {}, 'svc.server.prot is not a known setting'],
  ['server: {port: 1}', {}, '"server" is not a known setting'],
  ['svc: {server: 80}', {}, 'svc.server must be a mapping'],
  ['svc: {server: {port: 1}, server.port: 2}', {}, 'svc.server.port is set twice'],
  ['svc: {users: [{password: secret}]}', {}, 'svc.users[0].username is required'],
  ['svc:\n  data-dir: "secret\n', {}, 'not valid YAML at line 3'],
  ['', { SVC_SERVER_PORT: 'secret' }, 'svc.server.port (from SVC_SERVER_PORT) must be a whole number from 1 to 65535'],
])('%j with %j is refused by name, without quoting a value', (yaml, environment, message) => {
  expect(() => parse(yaml, environment)).toThrow(message);
  expect(() => parse(yaml, environment)).not.toThrow('secret');
});

test.each([
  ['UTF-8 with a byte order mark', (yaml) => Buffer.from(`\ufeff${yaml}`)],
  ['UTF-16LE', (yaml) => Buffer.from(`\ufeff${yaml}`, 'utf16le')],
  ['UTF-16BE', (yaml) => Buffer.from(yaml, 'utf16le').swap16()],
  ['Windows-1252', (yaml) => Buffer.from(yaml.replace('€', '\x80'), 'latin1')],
])('a file in %s with CRLF is read', (_, encode) => {
  const file = join(scratchFolder(), 'settings.yaml');
  writeFileSync(file, encode('svc:\r\n  data-dir: Zürich €\r\n'));
  expect(loadSettings(schema, { SVC_CONFIG_FILE: file }).dataDir).toBe('Zürich €');
});

test('settings are named as the operator writes them', () => {
  expect(settingNames(schema).slice(0, 2)).toEqual(['svc.data-dir', 'svc.server.port']);
});

test('any text gives settings or an error of one line', () => {
  const pieces = [
    'svc',
    'server',
    'port',
    'users',
    '__proto__',
    ': ',
    '.',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    '&a ',
    '*a',
    '<<',
    '"',
    '1',
    ',',
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
    try {
      expect(parse(`svc: ${parts.join('')}`).server.port).toBeGreaterThan(0);
    } catch (error) {
      expect([error instanceof SettingsError, error.message.includes('\n')]).toEqual([true, false]);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 3000 });
});

describe('a placeholder', () => {
  const passwordOf = (written, environment) =>
    parse(`svc:\n  users:\n    - username: ci\n      password: ${written}`, environment).users[0].password;

  test.each([
    ['${SECRET}', 'a: $& ${b}'],
    ['"${ SECRET }"', 'a: $& ${b}'],
    ['x-${PORT}-${PORT}', 'x-90-90'],
    ['${PORT:other}', '90'],
    ['${UNSET:other}', 'other'],
    ['${UNSET:-other}', 'other'],
    ['$${SECRET}', '${SECRET}'],
    ['pa$$word${', 'pa$$word${'],
  ])('%s stands for %j', (written, value) => {
    expect(passwordOf(written, { SECRET: 'a: $& ${b}', PORT: '90' })).toBe(value);
  });

  test.each(['${UNSET}', '${EMPTY}', '${UNSET:?secret}', '${ci.password}', '${constructor}'])(
    '%s is refused, with the setting and the variable',
    (written) => {
      expect(() => passwordOf(written, { EMPTY: '' })).toThrow(
        /^svc.users\[0\].password names the environment variable [\w.]+, which is not set/,
      );
    },
  );

  test.each(['${env:SECRET}', '${sm://a/secret}', '${A:=secret}', '${{ secrets.A }}', '${2FA}', '${A:${SECRET}}'])(
    '%s, as other tools write it, is refused',
    (written) =>
      expect(() => passwordOf(written, { SECRET: 's' })).toThrow('password has a placeholder that is neither'),
  );

  test('works in a number and in a list, whose items are not expanded again', () => {
    expect(parse('svc.server.port: ${PORT}\nsvc.hosts: ${HOSTS}', { PORT: '90', HOSTS: 'a,${b}' })).toMatchObject({
      server: { port: 90 },
      hosts: ['a', '${b}'],
    });
  });

  test('need not be set where a variable overrides its setting', () => {
    expect(parse('svc.hosts: ["${UNSET}"]', { SVC_HOSTS: 'a' }).hosts).toEqual(['a']);
  });

  test('counts in a variable only as the whole value', () => {
    const environment = { SVC_USERS: '[{"username": "${b}x{y}", "password": "${SECRET}"}]', SECRET: 's' };
    expect(parse('', environment).users).toEqual([{ username: '${b}x{y}', password: 's' }]);
  });

  test("leaves JSONata's grouping alone", () => {
    const withMap = z.object({ fields: z.record(z.string(), text()) });
    expect(parseSettings(withMap, 'svc.fields: {a: "${key: value}", b: "${NAME}"}', { NAME: 'n' }).fields).toEqual({
      a: '${key: value}',
      b: 'n',
    });
  });

  test('without quotes between braces gets a hint', () => {
    expect(() => parse('svc.users: [{username: ci, password: ${SECRET}}]')).toThrow('placeholder in line 1 in quotes');
  });

  test('gives any content of its variable unchanged', () => {
    const property = fc.property(
      fc.string({ minLength: 1 }),
      (SECRET) => passwordOf('${SECRET}', { SECRET }) === SECRET,
    );
    fc.assert(property, { seed: 8, numRuns: 300 });
  });
});

test('a variable that is no setting is named with the nearest one, unless a placeholder uses it', () => {
  const environment = {
    SVC_SERVER_ENABLE: 'true',
    svc_data_dir: 'd',
    SVC_SECRET: 's',
    SVC_SERVER_PORT: '1',
    PATH: '/',
  };
  expect(unknownVariables(schema, 'svc.data-dir: ${SVC_SECRET}', environment)).toEqual([
    expect.stringMatching(/^SVC_SERVER_ENABLE is not a setting.* SVC_SERVER_ENABLED$/),
    expect.stringMatching(/^svc_data_dir is not a setting.* SVC_DATA_DIR$/),
  ]);
});

test('a refusal also names the unknown variables, without their values', () => {
  const load = () => loadSettings(z.object({ url: text() }), { SVC_URI: 'secret' });
  expect(load).toThrow(
    /^svc.url is required; SVC_URI is not a setting of this service, and is ignored. The nearest is SVC_URL$/,
  );
});
