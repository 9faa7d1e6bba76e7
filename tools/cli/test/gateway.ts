import { makeCertificate, startNginx, startTinyproxy } from '@waypost/testing';
import { access, exchange, partner } from './stack.js';

/** The exchange and its issuer behind nginx, which has a private CA and wants a client certificate, and a proxy before both. */
export async function startGateway() {
  const tls = { server: makeCertificate('IP:127.0.0.1'), client: makeCertificate() };
  const [url, issuer, proxy] = [
    await startNginx(exchange.url, tls),
    await startNginx(access.gatewayUrl, tls),
    await startTinyproxy(),
  ];
  const environmentOf = (bpId) => ({
    ...partner(bpId),
    WAYPOST_EXCHANGE_URL: url,
    WAYPOST_TOKEN_URL: `${issuer}/token`,
    WAYPOST_CA_FILE: tls.server.certFile,
    WAYPOST_CERT_FILE: tls.client.certFile,
    WAYPOST_KEY_FILE: tls.client.keyFile,
    HTTPS_PROXY: `http://clerk:open-sesame@${proxy.address}`,
  });
  return { url, issuer, proxy, tls, environmentOf };
}
