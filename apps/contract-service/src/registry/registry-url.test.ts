import fc from 'fast-check';
import { RegistryUrl } from './registry-url.js';

const allows = (allowed, given) => {
  const url = RegistryUrl.parse(given);
  return typeof url !== 'string' && RegistryUrl.parse(allowed).covers(url);
};

test.each([
  ['https://git.example/team/', 'HTTPS://GIT.example:443/team/types.git', true],
  ['https://git.example/team/types.git', 'https://git.example/team/types/', true],
  ['git@git.example:team', 'ssh://git@git.example/team/types.git', true],
  ['https://git.example/team', 'https://git.example/team-b/types', false],
  ['https://git.example/team', 'https://git.example/team/../other', false],
  ['https://git.example/team', 'https://git.example/team/%2e%2e/other', false],
  ['https://git.example/team', 'https://git.example/team/..%2fother', false],
  ['https://git.example/team', 'https://git.example/team/..;/other', false],
  ['https://git.example/team', 'https://git.example/team/types?service=x', false],
  ['https://git.example', 'https://git.example.evil.example/a', false],
  ['https://git.example', 'https://git.example@evil.example/a', false],
  ['https://git.example', 'https://git.example:8443/a', false],
  ['https://git.example', 'http://git.example/a', false],
  ['ssh://git@git.example', 'ssh://root@git.example/a', false],
  ['ssh://git@git.example', 'git@git.example:-oProxyCommand=x', false],
  ['file:///srv/types', 'file:///srv/types.git', false],
  ['file:///', 'ext::sh -c x', false],
])('whether %s allows %s is %s', (allowed, given, expected) => {
  expect(allows(allowed, given)).toBe(expected);
});

test('what git is given for an allowed URL stays below the allowed one', () => {
  const piece = fc.constantFrom(
    'team',
    'x',
    '/',
    '/',
    '//',
    '..',
    '.',
    '%2e',
    '%2f',
    '%25',
    '%5c',
    '\\',
    '@',
    ':',
    '?',
    '#',
    ' ',
    '\n',
    '-',
  );
  const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
    const given = `https://git.example/team/${pieces.join('')}`;
    fc.pre(allows('https://git.example/team', given));
    const { remote } = RegistryUrl.parse(given);
    expect(new URL(remote).href).toBe(remote);
    expect(`${decodeURIComponent(remote)}/`).toMatch(/^https:\/\/git\.example\/team\/(?!(.*\/)?\.\.?\/)[^\\%?#\n]*$/);
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});
