import { join } from 'node:path';
import { findProgram, freePort, Program, scratchFolder } from '@waypost/local-stack';
import type { Certificate } from './tls.js';
import { writeFiles } from './write-files.js';

/**
 * The URL of an nginx that passes requests on to `upstream` as they come, as a partner gateway does.
 * Several replicas take turns. With `tls`, it serves https, to clients that show the certificate `client` or the `login`, given as `name:password`.
 */
export async function startNginx(
  upstream: string | string[],
  tls?: { server: Certificate; client?: Certificate; login?: string },
  maxBody = '200m',
): Promise<string> {
  const [folder, address] = [scratchFolder(), `127.0.0.1:${await freePort()}`];
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  const secured =
    tls &&
    `ssl; ssl_certificate ${tls.server.certFile}; ssl_certificate_key ${tls.server.keyFile};
     ${tls.client ? `ssl_client_certificate ${tls.client.certFile}; ssl_verify_client on` : 'auth_basic on; auth_basic_user_file users'}`;
  const replicas = [upstream].flat().map((url) => `server ${new URL(url).host};`);
  writeFiles(folder, {
    users: tls?.login?.replace(':', ':{PLAIN}') ?? '',
    'nginx.conf': `
      daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off; ${temporaryPaths.join(' ')}
        upstream replicas { ${replicas.join(' ')} }
        server {
          listen ${address} ${secured ?? ''}; client_max_body_size ${maxBody};
          location / { proxy_pass ${typeof upstream === 'string' ? upstream : 'http://replicas'}; proxy_http_version 1.1; proxy_request_buffering off; proxy_buffering off; }
        }
      }`,
  });
  const command = [findProgram('nginx') ?? 'nginx', '-e', 'stderr', '-p', folder, '-c', join(folder, 'nginx.conf')];
  await new Program('nginx', command).until(() => fetch(`http://${address}`).then(Boolean, () => false));
  return `${tls ? 'https' : 'http'}://${address}`;
}
