import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { decodeText } from '@waypost/settings';
import { Failure, usage } from '../failure.js';
import { readInput } from '../input-file.js';

export interface TlsFiles {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  keyPassword?: string;
}

const MAX_FILE_BYTES = 5_000_000;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----((?!-----)[^])*-----END CERTIFICATE-----/g;

/** What OpenSSL says, and what that means for the user. */
const REPAIRS: [said: RegExp, repair: string][] = [
  [
    /unsupported PKCS12/i,
    'It has an old encryption, such as RC2. Export it again with AES-256, or convert it: openssl pkcs12 -legacy -in OLD.p12 -out NEW.pem',
  ],
  [/mac verify|bad decrypt|bad password|interrupted or cancelled/i, 'Put the right password in WAYPOST_KEY_PASSWORD.'],
  [/key values mismatch/i, 'The key must belong to the first certificate in the file.'],
  [/too small|too weak/i, 'Ask for a new certificate, with an RSA key of 2048 bits or more and SHA-256.'],
];

/** A private CA is trusted beside those that Node has, since the issuer may have one of those. */
export function authoritiesWith(caFile: string): string[] {
  const files = [process.env.NODE_EXTRA_CA_CERTS, caFile].filter((file): file is string => !!file);
  return [...rootCertificates, ...files.flatMap(certificatesIn)];
}

/** Nothing, if Node's own will do. */
export function secureContextOf(
  { certFile, keyFile, keyPassword = '' }: TlsFiles,
  ca?: string[],
): SecureContext | undefined {
  if (keyFile && !certFile) throw usage('A key file needs a certificate file.');
  if (!certFile) return ca && createSecureContext({ ca });
  return naming(keyFile ? `${certFile} with ${keyFile}` : certFile, 'a client certificate', () => {
    if (!/\.(p12|pfx)$/i.test(certFile)) {
      const cert = certificatesIn(certFile).join('');
      const key = privateKeyIn(keyFile || certFile, keyPassword).export({ type: 'pkcs8', format: 'pem' });
      return createSecureContext({ ca, cert, key });
    }
    if (keyFile) throw usage(`${certFile} holds its own key, so ${keyFile} would not be used. Leave the key file out.`);
    const pfx = readInput(certFile, MAX_FILE_BYTES);
    if (!isBinary(pfx)) throw usage(`${certFile} is no PKCS #12 file. If it is PEM text, end its name in .pem.`);
    return createSecureContext({ ca, pfx, passphrase: keyPassword });
  });
}

export function privateKeyIn(file: string, passphrase = ''): KeyObject {
  return naming(file, 'a private key', () => {
    const key = pemIn(file, 'openssl pkey -inform der -in OLD -out NEW.pem');
    const count = key.match(/-----BEGIN [A-Z ]*PRIVATE KEY-----/g)?.length ?? 0;
    if (count === 0) throw usage(`${file} has no private key in PEM form. Name the file that holds the key.`);
    if (count > 1) throw usage(`${file} has ${count} private keys. Keep only the one to use.`);
    return createPrivateKey({ key, passphrase });
  });
}

/** OpenSSL passes over a certificate that it cannot read, so each is parsed here. */
function certificatesIn(file: string): string[] {
  return naming(file, 'certificates', () => {
    const text = pemIn(file, 'openssl x509 -inform der -in OLD -out NEW.pem');
    const [, other] =
      /(?:BEGIN|END) ((?:TRUSTED |X509 )?CERTIFICATE(?! REQUEST)|PKCS7)/.exec(text.replace(CERTIFICATE, '')) ?? [];
    if (other === 'CERTIFICATE')
      throw usage(`${file} has a certificate with a broken BEGIN or END line. Copy it again.`);
    const tool = other === 'PKCS7' ? 'pkcs7 -print_certs' : 'x509';
    if (other)
      throw usage(`${file} has a block of the kind ${other}. Convert it: openssl ${tool} -in OLD -out NEW.pem`);
    const found = text.match(CERTIFICATE);
    if (!found) throw usage(`${file} has no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----.`);
    return found.map((certificate) => new X509Certificate(certificate).toString());
  });
}

/** Certificates, keys and .p12 files in binary form all start with a long ASN.1 sequence. */
const isBinary = ([tag, length = 0]: Buffer): boolean => tag === 0x30 && length >= 0x80;

function pemIn(file: string, conversion: string): string {
  const bytes = readInput(file, MAX_FILE_BYTES);
  if (isBinary(bytes))
    throw usage(
      `${file} is binary, not PEM text. Convert it: ${conversion}. A client's .p12 file must end in .p12 or .pfx.`,
    );
  return decodeText(bytes)
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .join('\n');
}

function naming<Result>(files: string, what: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof Failure) throw error;
    const { message } = error as Error;
    const repair = REPAIRS.find(([said]) => said.test(message))?.[1] ?? 'It seems damaged, so copy or export it again.';
    throw usage(`${files} cannot be used as ${what} (${message}). ${repair}`);
  }
}
