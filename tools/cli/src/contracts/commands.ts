import { Option, type Command } from 'commander';
import type { Client, ConnectionOptions } from '../http/client.js';
import { connect, wholeNumber, withConnection } from '../http/connection.js';
import { BASIC_HELP, basicCredentials } from '../http/credentials.js';
import { check, REQUIREMENTS } from './check.js';
import { explain, type ExplainOptions } from './explain.js';
import { history, whoUses, type HistoryOptions, type UseOptions } from './lookups.js';
import { migrate, type MigrateOptions } from './migrate.js';
import {
  cancelReservation,
  canIDeploy,
  planRelease,
  recordDeployment,
  recordUndeployment,
  uploadContracts,
  waive,
  type GateOptions,
} from './pipeline.js';

export const clientFor = (options: ConnectionOptions): Client => connect(options, basicCredentials());

export function remote(parent: Command, signature: string, description: string): Command {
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
    'upload <app> <version> <files...>',
    'upload the contracts in JSON or YAML files (- is standard input), or in the *-contract.json files below folders',
  )
    .option('--transaction-id <id>', 'uploads with the same id add up; any other replaces')
    .action(
      (app: string, version: string, files: string[], options: ConnectionOptions & { transactionId?: string }) => {
        return uploadContracts(clientFor(options), [app, version], files, options.transactionId);
      },
    );

  for (const parent of [program, contracts]) addDeploymentCommands(parent);

  remote(program, 'history', 'show who uploaded, reserved, waived and deployed what, newest first')
    .option('--app <name>', 'only this app')
    .option('--env, --environment <name>', 'only this environment')
    .option('--limit <count>', 'how many entries to show', wholeNumber, 50)
    .action((options: ConnectionOptions & HistoryOptions) => history(clientFor(options), options));

  remote(program, 'who-uses <type>', 'list the deployed apps that read or write a message type')
    .option('--env, --environment <name>', 'where to look', 'PROD')
    .option('--all-versions', 'list every uploaded version, deployed or not')
    .option('--topic <name>', 'only on this topic')
    .option('--role <role>', 'only consumer or only producer')
    .action((type: string, options: ConnectionOptions & UseOptions & { allVersions?: boolean }) => {
      const environment = options.allVersions ? undefined : options.environment;
      return whoUses(clientFor(options), type, { ...options, environment });
    });

  remote(
    program,
    'explain <type>',
    'show what blocks each version of a message type, given by its name or as <group>:<artifact>',
  )
    .option('--current <version>', 'show only newer versions', '0.0.0')
    .option('--app <name>', "compare with this app's counterparts only")
    .option('--env, --environment <name>', 'where to look', 'PROD')
    .option('--strict', 'also show what the strict gate would refuse')
    .action((type: string, options: ConnectionOptions & ExplainOptions) => explain(clientFor(options), type, options));

  remote(
    program,
    'migrate <type>',
    'find the steps that bring every user of a message type to a version; exit code 1 is none',
  )
    .requiredOption('--to <version>', 'a published version of the type')
    .option('--env, --environment <name>', 'where to look', 'PROD')
    .action((type: string, options: ConnectionOptions & MigrateOptions) => migrate(clientFor(options), type, options));

  program
    .command('check <old> <new>')
    .description('compare two Avro schema files in both directions, with no server; exit code 1 is no')
    .option('--type <name>', 'the record to compare, where the file does not make that clear')
    .addOption(importPathOption())
    .addOption(
      new Option('--require <directions>', 'what must hold for exit code 0').choices(REQUIREMENTS).default('both'),
    )
    .action(check);
}

export function importPathOption(): Option {
  return new Option('--import-path <folder>', 'a folder of base types; may be repeated').argParser(
    (folder, earlier?: string[]) => [...(earlier ?? []), folder],
  );
}

function addDeploymentCommands(parent: Command): void {
  type Options = ConnectionOptions & GateOptions;
  const STRICT = 'let any warning make it a no';
  const BASELINE = "excuse what the app's deployed version has wrong too";
  remote(
    parent,
    'can-i-deploy <app> <version> <environment>',
    'ask whether a version fits what is deployed; exit code 1 is no',
  )
    .option('--strict', STRICT)
    .option('--baseline', BASELINE)
    .option('--reserve', 'on a yes, make other checks count this version until it is deployed, for up to 30 minutes')
    .action((appName: string, appVersion: string, environment: string, options: Options) => {
      const clients = { client: clientFor(options), adviser: clientFor({ ...options, retries: 0 }) };
      return canIDeploy(clients, { appName, appVersion, environment }, options);
    });
  remote(
    parent,
    'waive <app> <version> <environment>',
    'as a write user, let a version pass for 24 hours in spite of what the check finds now',
  )
    .requiredOption('--reason <text>', 'why that is safe, for the history')
    .action((appName: string, appVersion: string, environment: string, options: Options & { reason: string }) =>
      waive(clientFor(options), { appName, appVersion, environment }, options.reason),
    );
  remote(
    parent,
    'cancel-reservation <app> <version> <environment>',
    'give up a reservation, as after a failed deployment',
  )
    .option('--not-started', 'say that none of its pods ran, so that it has left no messages')
    .action((appName: string, appVersion: string, environment: string, options: Options & { notStarted?: boolean }) =>
      cancelReservation(clientFor(options), { appName, appVersion, environment }, !options.notStarted),
    );
  remote(
    parent,
    'plan <environment> <app@version...>',
    'find an order in which to deploy several apps; exit code 1 is none',
  )
    .option('--strict', STRICT)
    .option('--baseline', BASELINE)
    .action((environment: string, versions: string[], options: Options) =>
      planRelease(clientFor(options), environment, versions, options),
    );
  remote(
    parent,
    'record-deployment <app> <version> <environment>',
    'record that a version now runs in an environment',
  ).action((appName: string, appVersion: string, environment: string, options: Options) =>
    recordDeployment(clientFor(options), { appName, appVersion, environment }),
  );
  remote(
    parent,
    'record-undeployment <app> <environment>',
    'record that an app no longer runs in an environment',
  ).action((appName: string, environment: string, options: Options) =>
    recordUndeployment(clientFor(options), appName, environment),
  );
}
