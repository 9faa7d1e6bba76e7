import { setMaxListeners } from 'node:events';
import { request as httpRequest, type ClientRequest, type RequestOptions } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { checkServerIdentity, type ConnectionOptions, type SecureContext } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { exitCodeOf, Failure } from '../failure.js';
import { authoritiesWith, secureContextOf, type TlsFiles } from './certificates.js';
import { hostOf, proxyFor } from './proxy.js';

const IDLE_MS = 5000;
const TUNNEL_PATIENCE_MS = 30_000;

/** The way to a server: directly or through the environment's proxy, and with which certificates. */
export class Transport {
  private readonly ca?: string[];
  private readonly secureContext?: SecureContext;
  /** Its own, so that no other client of this process gets a connection that has shown this one's certificate. */
  private readonly direct = new Agent({ keepAlive: true, timeout: IDLE_MS });
  private tunnels?: { agent: HttpsProxyAgent<string>; abort: AbortController };

  constructor(files: TlsFiles) {
    this.ca = files.caFile ? authoritiesWith(files.caFile) : undefined;
    this.secureContext = secureContextOf(files, this.ca);
  }

  /** `refused` is told if a proxy does not let the request through. */
  start(url: URL, options: RequestOptions, refused: (failure: Failure) => void): ClientRequest {
    if (url.protocol !== 'https:') return httpRequest(url, options);
    const proxy = proxyFor(url, process.env);
    const tls: ConnectionOptions = { secureContext: this.secureContext };
    if (!proxy) return httpsRequest(url, { ...options, ...tls, agent: this.direct });

    const { agent, abort } = (this.tunnels ??= this.tunnelsThrough(proxy));
    // In a tunnel to an IP address, Node would otherwise compare the certificate with the proxy's name.
    tls.checkServerIdentity = (_, certificate) => checkServerIdentity(hostOf(url), certificate);
    const outgoing = httpsRequest(url, { ...options, ...tls, agent });
    const refuse = (status: number, what: string): void =>
      refused(new Failure(exitCodeOf(status), 'PROXY_FAILED', `The proxy ${proxy.host} ${what}`));
    const timer = setTimeout(() => {
      refuse(504, `opened no tunnel to ${url.host} in ${TUNNEL_PATIENCE_MS / 1000} s`);
      this.tunnels = undefined;
      abort.abort();
    }, TUNNEL_PATIENCE_MS);
    const onError = ({ message }: Error): void => {
      clearTimeout(timer);
      refuse(502, `cannot be reached: ${message}`);
    };
    outgoing.once('error', onError).once('socket', () => {
      clearTimeout(timer);
      outgoing.off('error', onError);
    });
    return outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      const hint = statusCode === 407 ? '. Put its user and password in HTTPS_PROXY.' : '';
      if (statusCode !== 200) refuse(statusCode, `refused a tunnel to ${url.host} with ${statusCode}${hint}`);
    });
  }

  private tunnelsThrough(proxy: URL): NonNullable<Transport['tunnels']> {
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    return { agent: new HttpsProxyAgent(proxy, { keepAlive: true, ca: this.ca, signal: abort.signal }), abort };
  }
}
