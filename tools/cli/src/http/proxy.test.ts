import { proxyFor } from './proxy.js';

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

test.each(['socks5://me:secret@proxy', 'http://me:1#secret@proxy', 'http://me:secret%@proxy'])(
  '%s is refused without showing its password',
  (given) => {
    expect(() => proxyFor(new URL('https://example.org'), { https_proxy: given })).toThrow(
      /^(?!.*secret)HTTPS_PROXY must/,
    );
  },
);
