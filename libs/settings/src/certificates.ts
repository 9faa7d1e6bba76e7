import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { decodeText } from './decode-text.js';
import { text } from './values.js';

// OpenSSL passes over a certificate that it cannot read, and the fault would show only as a server that is not trusted.

const BLOCK = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----[^-]*(?:-----END [A-Z\d ]+-----)?/g;
const NOT_PEM =
  'must name a file with certificates in PEM form. A binary .cer is converted by: openssl x509 -inform der -in FILE';

/** The path of a file of certificates, which is read and checked at the start. Gives their PEM text. */
export function certificateFile(): z.ZodType<string, string> {
  return checkedFile((path) => certificatesIn(pemTextOf(read(path))));
}

/** For a file that another program reads, such as git, so that its bytes must be right as they are. Gives the path. */
export function certificatePath(): z.ZodType<string, string> {
  return checkedFile((path) => {
    const bytes = read(path);
    certificatesIn(pemTextOf(bytes));
    if (attempt(() => new X509Certificate(bytes))) return path;
    throw new Error('must name a file that is saved as plain ASCII, with unindented lines');
  });
}

/** The path of a private key, which is read and checked at the start. Gives its PEM text. */
export function privateKeyFile(): z.ZodType<string, string> {
  return checkedFile((path) => {
    const key = pemTextOf(read(path));
    if (attempt(() => createPrivateKey({ key, passphrase: '' }))) return key;
    throw new Error('must name a file with a private key in PEM form, without a password');
  });
}

/** Whether the key belongs to the first certificate. */
export function isKeyOf(certificates: string, key: string): boolean {
  return new X509Certificate(certificates).checkPrivateKey(createPrivateKey({ key, passphrase: '' }));
}

function checkedFile(valueOf: (path: string) => string): z.ZodType<string, string> {
  return text().transform((path, context) => {
    try {
      return valueOf(path);
    } catch (error) {
      context.addIssue((error as Error).message);
      return z.NEVER;
    }
  });
}

function read(path: string): Buffer {
  const bytes = attempt(() => readFileSync(path));
  if (!bytes) throw new Error('must name a file that can be read');
  return bytes;
}

/** PEM itself is ASCII, so the encoding of any comment around it does not matter. */
function pemTextOf(bytes: Buffer): string {
  const lines = (attempt(() => decodeText(bytes)) ?? bytes.toString('latin1')).split(/[\r\n]+/);
  return lines.map((line) => `${line.trim()}\n`).join('');
}

function certificatesIn(pem: string): string {
  const blocks = pem.match(BLOCK);
  if (!blocks) throw new Error(NOT_PEM);
  const damaged = blocks.findIndex((block) => !attempt(() => new X509Certificate(block)));
  if (damaged >= 0) throw new Error(`names a file whose certificate ${damaged + 1} of ${blocks.length} is damaged`);
  return `${blocks.join('\n')}\n`;
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
