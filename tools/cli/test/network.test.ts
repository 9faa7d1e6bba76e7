import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { eventually, freePort, has, makeCertificate, scratchFolder, startNginx } from '@waypost/testing';
import { startGateway } from './gateway.js';
import { exchange, uploadsOf } from './stack.js';
import { waypost } from './waypost.js';

(has('proxies and certificates', 'nginx', 'tinyproxy', 'openssl') ? describe : describe.skip)(
  'behind a proxy and a gateway',
  () => {
    let gateway;
    beforeAll(async () => (gateway = await startGateway()));

    async function sendWith(changes) {
      const bpId = randomUUID();
      const args = ['send', '-', '--bp-id', bpId, '--type', 't', '--retries', '0'];
      const { code, stderr } = await waypost(
        args,
        { ...gateway.environmentOf(bpId), ...changes },
        'x'.repeat(3_000_000),
      );
      return { code, stderr, stored: (await uploadsOf(bpId)).length };
    }
    const SENT = { code: 0, stderr: '', stored: 1 };

    test('the token and the message go through tunnels', async () => {
      expect(await sendWith({})).toEqual(SENT);
      await eventually('the proxy has logged both', () => gateway.proxy.tunnels().length >= 2);
      expect(gateway.proxy.tunnels()).toEqual([gateway.issuer, gateway.url].map((url) => new URL(url).host));
    });

    test('NO_PROXY goes around a proxy that is down', async () => {
      const HTTPS_PROXY = `127.0.0.1:${await freePort()}`;
      expect(await sendWith({ HTTPS_PROXY })).toMatchObject({
        code: 5,
        stderr: expect.stringContaining(`The proxy ${HTTPS_PROXY} cannot be reached`),
      });
      expect(await sendWith({ HTTPS_PROXY, NO_PROXY: 'example.org,127.0.0.1' })).toEqual(SENT);
    });

    test('a .p12 file opens with its password', async () => {
      const [file, { certFile, keyFile }] = [join(scratchFolder(), 'client.p12'), gateway.tls.client];
      execFileSync('openssl', [
        'pkcs12',
        '-export',
        '-in',
        certFile,
        '-inkey',
        keyFile,
        '-out',
        file,
        '-passout',
        'pass:sésame',
      ]);
      const p12 = { WAYPOST_CERT_FILE: file, WAYPOST_KEY_FILE: undefined };
      expect(await sendWith({ ...p12, WAYPOST_KEY_PASSWORD: 'sésame' })).toEqual(SENT);
      expect(await sendWith(p12)).toMatchObject({ code: 2, stderr: expect.stringContaining('WAYPOST_KEY_PASSWORD') });
    });

    test.each([
      ['no CA', () => ({ WAYPOST_CA_FILE: undefined }), 5, 'WAYPOST_CA_FILE'],
      ['a key for the CA', () => ({ WAYPOST_CA_FILE: gateway.tls.client.keyFile }), 2, 'no certificate in PEM form'],
      [
        'no client certificate',
        () => ({ WAYPOST_CERT_FILE: undefined, WAYPOST_KEY_FILE: undefined }),
        4,
        'No required SSL certificate',
      ],
      ["another certificate's key", () => ({ WAYPOST_KEY_FILE: gateway.tls.server.keyFile }), 2, 'key values mismatch'],
      ["no proxy's password", () => ({ HTTPS_PROXY: gateway.proxy.address }), 4, 'user and password in HTTPS_PROXY'],
    ])('with %s, the cause is named', async (_, changes, code, cause) => {
      expect(await sendWith(changes())).toEqual({ code, stderr: expect.stringContaining(cause), stored: 0 });
    });

    test('in a tunnel, a trusted certificate of another host is refused', async () => {
      const server = makeCertificate('DNS:localhost');
      const url = await startNginx(exchange.url, { ...gateway.tls, server });
      const { stderr } = await sendWith({
        WAYPOST_EXCHANGE_URL: url,
        WAYPOST_CA_FILE: server.certFile,
        WAYPOST_TOKEN: 'any',
      });
      expect(stderr).toContain("does not match certificate's altnames");
    });
  },
);
