import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { decodeText } from '@waypost/settings';
import { usage } from '../failure.js';

export interface TlsFiles {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  keyPassword?: string;
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^]*?-----END CERTIFICATE-----/g;

/** A private CA is trusted beside those that Node has, since the issuer may have one of those. */
export function authoritiesWith(caFile: string): string[] {
  const files = [process.env.NODE_EXTRA_CA_CERTS, caFile].filter((file): file is string => !!file);
  return [...rootCertificates, ...files.flatMap((file) => naming(file, 'a CA', () => certificatesIn(file)))];
}

/** Nothing, if Node's own will do. */
export function secureContextOf(
  { certFile, keyFile, keyPassword }: TlsFiles,
  ca?: string[],
): SecureContext | undefined {
  if (keyFile && !certFile) throw usage('A key file needs a certificate file.');
  if (!certFile) return ca && createSecureContext({ ca });
  return naming(keyFile ? `${certFile} with ${keyFile}` : certFile, 'a client certificate with its key', () => {
    const own = /\.(p12|pfx)$/i.test(certFile)
      ? { pfx: readFileSync(certFile) }
      : { cert: certificatesIn(certFile).join(''), key: textOf(keyFile || certFile) };
    return createSecureContext({ ca, ...own, passphrase: keyPassword ?? '' });
  });
}

const textOf = (file: string): string => decodeText(readFileSync(file)).replace(/\r\n?/g, '\n');

/** OpenSSL passes over a CA that it cannot read, so each certificate is parsed here. */
function certificatesIn(file: string): string[] {
  const found = textOf(file).match(CERTIFICATE);
  if (!found) throw new Error('it has no certificate in PEM form');
  return found.map((certificate) => new X509Certificate(certificate).toString());
}

function naming<Result>(files: string, what: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const hint = 'It must be PEM text, or for a client a .p12 file; a password goes in WAYPOST_KEY_PASSWORD.';
    throw usage(`${files} cannot be read as ${what}: ${(error as Error).message}. ${hint}`);
  }
}
