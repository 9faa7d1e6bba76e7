import fc from 'fast-check';
import { proxyFor, unusableExceptions } from './proxy.js';

const through = (url, exceptions) => proxyFor(new URL(url), { HTTPS_PROXY: 'proxy:3128', NO_PROXY: exceptions })?.href;

test.each([
  ['https://b2b.example.org', 'localhost, example.org'],
  ['https://b2b.example.org', '.Example.ORG'],
  ['https://example.org', '*.example.org'],
  ['https://example.org', 'example.org:443'],
  ['https://example.org', 'a *'],
  ['https://10.1.2.3', '10.0.0.0/8'],
  ['https://[::1]:8443', '::1'],
  ['https://[::1]:8443', '[::1]:8443'],
  ['http://example.org', ''],
])('%s with NO_PROXY=%s goes directly', (url, exceptions) => {
  expect(through(url, exceptions)).toBeUndefined();
});

test.each([
  ['https://notexample.org', 'example.org'],
  ['https://example.org', 'example.org:8443'],
  ['https://11.1.2.3', '10.0.0.0/8,2.3,11.0.0.0/99'],
  ['https://example.org', ','],
])('%s with NO_PROXY=%s goes through the proxy', (url, exceptions) => {
  expect(through(url, exceptions)).toBe('http://proxy:3128/');
});

const proxyIn = (given) => proxyFor(new URL('https://example.org'), { https_proxy: given });

test.each([
  ['socks5://me:secret@proxy', 'SOCKS'],
  ['http://me:1#secret@proxy', '%23'],
  ['http://me:secret%@proxy', '%25'],
  ['http://me:secret%FC@proxy', 'UTF-8'],
  ['http://OFFICE\\me:secret@proxy', '%5C'],
  ['http://me:sec\tret@proxy', 'tab'],
  ['"http://me:secret@proxy"', 'quotes'],
  ['http://me:secret@proxy/proxy.pac', 'PAC'],
  ['http://me:secret', 'host and a port'],
])('%s is refused with its repair, and without showing its password', (given, repair) => {
  expect(() => proxyIn(given)).toThrow(new RegExp(`^(?!.*secret)HTTPS_PROXY must .*${repair}`));
});

test('a user and a password are either refused or used whole, with the host that follows them', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aZ1\\/?#@ \t"ü.[;'), minLength: 1, maxLength: 4 });
  const usedWhole = (user, password) => {
    let proxy;
    try {
      proxy = proxyIn(`http://${user}:${password}@proxy:3128`);
    } catch (error) {
      return error.exitCode === 2;
    }
    return decodeURIComponent(`${proxy.username}:${proxy.password} ${proxy.host}`) === `${user}:${password} proxy:3128`;
  };
  fc.assert(fc.property(text, text, usedWhole), { seed: 1, numRuns: 2000 });
});

test('entries of NO_PROXY that can match nothing are named', () => {
  const NO_PROXY = '*, *.a.org, .b.org:443, ::1, [::1]:8443, 10.0.0.0/8, 10.*, https://c.org, 11.0.0.0/99';
  expect(unusableExceptions({ NO_PROXY })).toEqual(['10.*', 'https://c.org', '11.0.0.0/99']);
});
