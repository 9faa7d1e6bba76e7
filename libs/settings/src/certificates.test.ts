import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeCertificate, scratchFolder } from '@waypost/testing';
import { certificateFile, certificatePath, isKeyOf, privateKeyFile } from './certificates.js';

const [own, other] = [makeCertificate(), makeCertificate()];
const [pem, key, otherPem] = [own.certFile, own.keyFile, other.certFile].map((file) => readFileSync(file, 'utf8'));

function fileOf(content) {
  const path = join(scratchFolder(), 'file');
  writeFileSync(path, content);
  return path;
}
const faultOf = (schema, content) => schema.safeParse(fileOf(content)).error?.issues[0].message;

test.each([
  ['with CRLF and a byte order mark', `\ufeff${pem.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${pem}`, 'utf16le')],
  ['indented, as copied from YAML', pem.replace(/^/gm, '    ')],
  ['after a comment in Latin-1', Buffer.from(`# Zürich\n${pem}`, 'latin1')],
  ['together with its key', key + pem],
])('a certificate may be saved %s', (_, content) => {
  expect(certificateFile().parse(fileOf(content))).toBe(pem);
});

test('a bundle keeps every certificate, even without a line break between two', () => {
  expect(certificateFile().parse(fileOf(pem.trim() + otherPem))).toBe(pem + otherPem);
});

test.each([
  ['a binary .cer', new X509Certificate(pem).raw, 'openssl x509 -inform der'],
  ['a key', key, 'certificates in PEM form'],
  ['nothing', '', 'certificates in PEM form'],
  ['a certificate that lacks a line', pem + otherPem.replace(/\n.{64}\n/, '\n'), 'certificate 2 of 2 is damaged'],
  ['a certificate that is cut off', pem.slice(0, 300) + otherPem, 'certificate 1 of 2 is damaged'],
])('a file with %s is refused', (_, content, fault) => {
  expect([faultOf(certificateFile(), content), faultOf(certificatePath(), content)]).toEqual(
    Array(2).fill(expect.stringContaining(fault)),
  );
});

test('a file that another program reads must be plain PEM', () => {
  expect(certificatePath().parse(own.certFile)).toBe(own.certFile);
  expect(faultOf(certificatePath(), Buffer.from(`\ufeff${pem}`, 'utf16le'))).toContain('plain ASCII');
});

test.each([
  ['a certificate', pem],
  [
    'a key with a password',
    createPrivateKey(key).export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'p' }),
  ],
])('%s is refused as a key', (_, content) => {
  expect(faultOf(privateKeyFile(), content)).toContain('a private key in PEM form, without a password');
});

test('a key belongs to the first certificate of a chain only', () => {
  const read = privateKeyFile().parse(own.keyFile);
  expect([isKeyOf(pem + otherPem, read), isKeyOf(otherPem + pem, read)]).toEqual([true, false]);
});
