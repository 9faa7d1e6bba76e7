import { Option, type Command } from 'commander';
import { Client, withConnection, type ConnectionOptions } from '../http/client.js';
import { BASIC_HELP, basicCredentials } from '../http/credentials.js';
import { check, REQUIREMENTS } from './check.js';
import { explain, type ExplainOptions } from './explain.js';
import { canIDeploy, recordDeployment, uploadContracts } from './pipeline.js';

const clientFor = (options: ConnectionOptions): Client => new Client(options, basicCredentials());

function remote(parent: Command, signature: string, description: string): Command {
  return withConnection(
    parent.command(signature).description(description),
    'WAYPOST_CONTRACTS_URL',
    'http://127.0.0.1:8081',
    BASIC_HELP,
  );
}

export function addContractCommands(program: Command): void {
  const contracts = program.command('contracts').description("work with an app's contracts");
  remote(
    contracts,
    'upload <app> <version> <file>',
    'upload the contracts in a JSON or YAML file, or - for standard input',
  )
    .option('--transaction-id <id>', 'uploads with the same id add up; any other replaces')
    .action((app: string, version: string, file: string, options: ConnectionOptions & { transactionId?: string }) => {
      return uploadContracts(clientFor(options), [app, version], file, options.transactionId);
    });

  for (const parent of [program, contracts]) {
    remote(
      parent,
      'can-i-deploy <app> <version> <environment>',
      'ask whether a version fits what is deployed; exit code 1 is no',
    ).action((app: string, version: string, environment: string, options: ConnectionOptions) =>
      canIDeploy(clientFor(options), app, version, environment),
    );
    remote(
      parent,
      'record-deployment <app> <version> <environment>',
      'record that a version now runs in an environment',
    ).action((app: string, version: string, environment: string, options: ConnectionOptions) =>
      recordDeployment(clientFor(options), app, version, environment),
    );
  }

  remote(
    program,
    'explain <coordinate>',
    'show what blocks each version of a message type, given as <group>:<artifact>',
  )
    .option('--current <version>', 'show only newer versions', '0.0.0')
    .option('--app <name>', "compare with this app's counterparts only")
    .option('--environment <name>', 'where to look', 'PROD')
    .action((coordinate: string, options: ConnectionOptions & ExplainOptions) =>
      explain(clientFor(options), coordinate, options),
    );

  program
    .command('check <old> <new>')
    .description('compare two Avro schema files in both directions, with no server; exit code 1 is no')
    .option('--type <name>', 'the record to compare, where the file does not make that clear')
    .option('--import-path <folder>', 'a further folder of imports; may be repeated', (folder, earlier?: string[]) => [
      ...(earlier ?? []),
      folder,
    ])
    .addOption(
      new Option('--require <directions>', 'what must hold for exit code 0').choices(REQUIREMENTS).default('both'),
    )
    .action(check);
}
