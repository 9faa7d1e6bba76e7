import type { Command } from 'commander';
import type { Client, ConnectionOptions } from '../http/client.js';
import { connect, withConnection } from '../http/connection.js';
import { BEARER_HELP, bearerCredentials } from '../http/credentials.js';

/** The headings of the help. They appear in the order of their first commands. */
export const FOR = {
  partners: 'For partners:',
  applications: 'For internal applications, which also receive, find and get evidence:',
  operators: 'For operators:',
};

export function exchangeCommand(program: Command, heading: string, name: string, description: string): Command {
  const command = program.command(name).description(description).helpGroup(heading);
  return withConnection(command, 'WAYPOST_EXCHANGE_URL', 'http://127.0.0.1:8080', BEARER_HELP);
}

export function clientFor(options: ConnectionOptions & { follow?: boolean }): Client {
  return connect({ ...options, retries: options.follow ? Infinity : options.retries }, bearerCredentials());
}
