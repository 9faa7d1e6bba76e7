import { InvalidArgumentError, Option, type Command } from 'commander';
import { output } from '../output.js';
import { Client, type ConnectionOptions } from './client.js';
import type { Credentials } from './credentials.js';
import { proxyFor, unusableExceptions } from './proxy.js';
import { httpUrl } from './request.js';

const NETWORK_HELP = `
An https address goes through HTTPS_PROXY, unless NO_PROXY lists it. The password of a key is in WAYPOST_KEY_PASSWORD.`;

export function withConnection(command: Command, variable: string, localUrl: string, help: string): Command {
  return command
    .addOption(new Option('--url <url>', "the service's address").env(variable).default(localUrl))
    .option('--retries <count>', 'how often to try again while the service is unavailable', wholeNumber, 8)
    .addOption(new Option('--ca-file <file>', 'a private CA to trust as well').env('WAYPOST_CA_FILE'))
    .addOption(new Option('--cert-file <file>', 'a client certificate, in PEM or .p12').env('WAYPOST_CERT_FILE'))
    .addOption(new Option('--key-file <file>', 'its key, unless that file holds it').env('WAYPOST_KEY_FILE'))
    .addHelpText('after', help + NETWORK_HELP);
}

export function connect(options: ConnectionOptions, credentials: Credentials): Client {
  const unusable = proxyFor(httpUrl(options.url), process.env) ? unusableExceptions(process.env) : [];
  if (unusable.length > 0)
    output.notice(
      `NO_PROXY has ${unusable.join(' and ')}, which match nothing. Write a domain, an address or a network.`,
    );
  const keyPassword = process.env.WAYPOST_KEY_PASSWORD;
  return new Client({ ...options, keyPassword }, credentials, (notice) => output.notice(notice));
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}
