import { BlockList, isIP } from 'node:net';
import { usage } from '../failure.js';

type Environment = Record<string, string | undefined>;

const NETWORK = /^(.+)\/(\d{1,3})$/;

/** A URL parser drops these, or takes a part of the password for the host. No fault repeats the secret value. */
const FAULTS: [pattern: RegExp, fault: string][] = [
  [/^[a-z]+:\/\/["']|^["']/i, 'be written without quotes, which the set command of Windows keeps'],
  [/^(?!https?:\/\/)/i, 'start with http:// or https://. Other kinds of proxy, such as SOCKS, are not supported'],
  [/\p{Cc}/u, 'not hold a tab or a line break'],
  [/\\.*@/, 'have %5C for a backslash in its user or password, as in http://OFFICE%5Cuser:password@host:port'],
  [/:\/\/.*[/?#].*@/, 'have %2F for /, %3F for ? and %23 for # in its user or password'],
  [
    /:\/\/[^/\\?#]*([\\?#]|\/.)/,
    'end after its host and port. If it names a PAC file, take the proxy that the file gives',
  ],
];

/** The proxy that the environment names for a URL. Only https goes through one, in a tunnel. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const given = firstSet(environment, 'https_proxy', 'HTTPS_PROXY');
  if (url.protocol !== 'https:' || !given) return undefined;
  if (exceptionsIn(environment).some((exception) => exempts(exception, url))) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  const fault = FAULTS.find(([pattern]) => pattern.test(address))?.[1];
  if (fault) throw usage(`HTTPS_PROXY must ${fault}.`);
  if (!URL.canParse(address)) throw usage('HTTPS_PROXY must end in one host and a port, as in http://proxy:3128.');
  try {
    decodeURIComponent(address);
  } catch {
    throw usage('HTTPS_PROXY must have %25 for a percent sign, and its other escapes must be UTF-8.');
  }
  return new URL(address);
}

/** The entries of NO_PROXY that can match nothing. Other programs read that variable too, so they are not refused. */
export function unusableExceptions(environment: Environment): string[] {
  return exceptionsIn(environment).filter((exception) => {
    const [, network = '', bits] = NETWORK.exec(exception) ?? [];
    if (bits) return !isInNetwork(network, network, Number(bits));
    return !/^(\*|(\*?\.)?[\w-][\w.-]*(:\d+)?|\[[\da-f:.]+\](:\d+)?)$/.test(exception) && !isIP(exception);
  });
}

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

function exceptionsIn(environment: Environment): string[] {
  return (firstSet(environment, 'no_proxy', 'NO_PROXY') ?? '').toLowerCase().match(/[^\s,;]+/g) ?? [];
}

function firstSet(environment: Environment, ...names: string[]): string | undefined {
  return names.map((name) => environment[name]?.trim()).find(Boolean);
}

/** An exception is `*`, a domain with all below it, an address or a network, and may name a port. */
function exempts(exception: string, url: URL): boolean {
  if (exception === '*') return true;
  const host = hostOf(url);
  const [, network, bits] = NETWORK.exec(exception) ?? [];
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
