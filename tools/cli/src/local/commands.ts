import { resolve } from 'node:path';
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { wholeNumber } from '../http/connection.js';

const dataDir = (): Option =>
  new Option('--data-dir <folder>', "where the local stack's data is kept").env('WAYPOST_DATA_DIR').default('.waypost');

/** Each command loads its code when it runs, so that the others start quickly. */
export function addLocalCommands(program: Command): void {
  program
    .command('start')
    .description('run PostgreSQL, two issuers and the three services on loopback, until Ctrl-C')
    .addOption(
      new Option('--port <number>', 'the first of five ports in a row')
        .env('WAYPOST_PORT')
        .argParser(firstPort)
        .default(8080),
    )
    .addOption(dataDir())
    .option('--no-samples', 'give an empty exchange no sample messages')
    .action(async (options: { port: number; dataDir: string; samples: boolean }) =>
      (await import('./start.js')).start(resolve(options.dataDir), options.port, options.samples),
    );

  program
    .command('demo')
    .description('walk through all three services, on free ports and throw-away data')
    .action(async () => (await import('./demo.js')).demo());

  program
    .command('token')
    .description('print a bearer token from the issuers of a running `start`')
    .addArgument(
      new Argument('<client>', 'whose token').choices(['partner', 'application', 'operator', 'index-writer']),
    )
    .option('--bp-id <id>', "the partner's id", clientId, 'acme')
    .addOption(dataDir())
    .action(
      async (
        client: 'partner' | 'application' | 'operator' | 'index-writer',
        options: { bpId: string; dataDir: string },
      ) => {
        await (
          await import('./token.js')
        ).printToken(resolve(options.dataDir), client === 'partner' ? { bpId: options.bpId } : client);
      },
    );
}

function firstPort(text: string): number {
  const port = wholeNumber(text);
  if (port < 1 || port > 65_531) throw new InvalidArgumentError('It must be from 1 to 65531.');
  return port;
}

function clientId(text: string): string {
  if (!/^[ -~]+$/.test(text)) throw new InvalidArgumentError('The local issuer takes printable ASCII only.');
  return text;
}
