import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { has, makeCertificate, scratchFolder, writeFiles } from '@waypost/testing';
import { authoritiesWith, secureContextOf } from './certificates.js';

(has('certificate files', 'openssl') ? describe : describe.skip)('a certificate file', () => {
  const folder = scratchFolder();
  let own, pem;
  beforeAll(() => {
    own = makeCertificate();
    pem = readFileSync(own.certFile, 'utf8');
  });

  function saved(content, name = 'saved.pem') {
    writeFiles(folder, { [name]: content });
    return join(folder, name);
  }
  const openssl = (...args) => execFileSync('openssl', args);
  const p12 = (...flags) =>
    saved(
      openssl('pkcs12', '-export', '-in', own.certFile, '-inkey', own.keyFile, '-passout', 'pass:', ...flags),
      'a.p12',
    );
  const refusalFor = (cause) => expect.objectContaining({ exitCode: 2, message: expect.stringContaining(cause) });

  test.each([
    ['in UTF-16', () => Buffer.from(`\ufeff${pem.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['indented', () => pem.replace(/^/gm, '    ')],
    ['below a description', () => `subject=CN = Waypost test\n\n${pem}`],
  ])('is read %s', (_, content) => {
    expect(authoritiesWith(saved(content())).at(-1)).toBe(pem);
  });

  test.each([
    ['a second certificate that is cut off', () => pem + pem.slice(0, 500), 'broken BEGIN or END line'],
    ['a first certificate that is cut off', () => `${pem.slice(0, 500)}\n${pem}`, 'broken BEGIN or END line'],
    ['a certificate that has lost a line', () => pem + pem.replace(/\n.*/, ''), 'damaged'],
    ['a trusted certificate', () => pem + openssl('x509', '-in', own.certFile, '-trustout'), 'openssl x509 -in'],
    ['a bundle', () => pem + openssl('crl2pkcs7', '-nocrl', '-certfile', own.certFile), 'openssl pkcs7 -print_certs'],
    ['binary content', () => new X509Certificate(pem).raw, 'openssl x509 -inform der'],
  ])('with %s is refused with its repair', (_, content, repair) => {
    expect(() => authoritiesWith(saved(content()))).toThrow(refusalFor(repair));
  });

  test.each([
    ['RC2 encryption', () => ({ certFile: p12('-legacy') }), 'openssl pkcs12 -legacy'],
    ['a key file beside a .p12', () => ({ certFile: p12(), keyFile: own.keyFile }), 'Leave the key file out'],
    ['PEM text in a .p12', () => ({ certFile: saved(pem, 'a.p12') }), 'end its name in .pem'],
    ['no key', () => ({ certFile: own.certFile }), 'has no private key'],
    ['two keys', () => ({ ...own, keyFile: saved(readFileSync(own.keyFile, 'utf8').repeat(2)) }), 'has 2 private keys'],
    ['no file', () => ({ certFile: join(folder, 'none.pem') }), 'no such file'],
  ])('of a client is refused for %s', (_, files, repair) => {
    expect(() => secureContextOf(files())).toThrow(refusalFor(repair));
  });
});
