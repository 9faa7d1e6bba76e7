import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from '@waypost/local-stack';

/** The files of a self-signed certificate for loopback. */
export function makeCertificate(): { certFile: string; keyFile: string } {
  const folder = scratchFolder();
  const files = { certFile: join(folder, 'cert.pem'), keyFile: join(folder, 'key.pem') };
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
  const output = ['-keyout', files.keyFile, '-out', files.certFile];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '1', ...subject, ...output], {
    stdio: 'ignore',
  });
  return files;
}
