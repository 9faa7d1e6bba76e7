import { BlockList, isIP } from 'node:net';
import { usage } from '../failure.js';

type Environment = Record<string, string | undefined>;

/** The proxy that the environment names for a URL. Only https goes through one, in a tunnel. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const given = firstSet(environment, 'https_proxy', 'HTTPS_PROXY');
  if (url.protocol !== 'https:' || !given) return undefined;
  const exceptions = (firstSet(environment, 'no_proxy', 'NO_PROXY') ?? '').toLowerCase().split(/[\s,;]+/);
  if (exceptions.some((exception) => exempts(exception, url))) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  // After a bare # / or ? in a password, a part of it would pass for the host. For its sake the value is not repeated.
  if (!proxy || !/^https?:\/\/[^/?#]+\/?$/i.test(address) || /%(?![\da-f]{2})/i.test(address))
    throw usage('HTTPS_PROXY must look like http://user:password@host:port, with special characters percent-encoded.');
  return proxy;
}

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

function firstSet(environment: Environment, ...names: string[]): string | undefined {
  return names.map((name) => environment[name]?.trim()).find(Boolean);
}

/** An exception is `*`, a domain with all below it, an address or a network, and may name a port. */
function exempts(exception: string, url: URL): boolean {
  if (exception === '*') return true;
  const host = hostOf(url);
  const [, network, bits] = /^(.+)\/(\d{1,3})$/.exec(exception) ?? [];
  if (network) return isInNetwork(host, network, Number(bits));
  const [, written = exception, port] = isIP(exception) ? [] : (/^(.+):(\d+)$/.exec(exception) ?? []);
  if (port !== undefined && port !== (url.port || '443')) return false;
  const name = written.replace(/^(\*?\.|\[)|\]$/g, '');
  return name !== '' && (host === name || (!isIP(host) && host.endsWith(`.${name}`)));
}

function isInNetwork(host: string, network: string, bits: number): boolean {
  const version = isIP(host);
  if (version === 0 || version !== isIP(network) || bits > (version === 4 ? 32 : 128)) return false;
  const [list, family] = [new BlockList(), version === 4 ? ('ipv4' as const) : ('ipv6' as const)];
  list.addSubnet(network, bits, family);
  return list.check(host, family);
}
