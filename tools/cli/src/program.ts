import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { addContractCommands } from './contracts/commands.js';
import { addExchangeCommands } from './exchange/commands.js';
import { EXIT, EXIT_CODES_HELP, Failure, usage } from './failure.js';
import { output } from './output.js';
import { addRegistryCommands } from './registry/commands.js';
import { guardRepeatedOptions } from './repeated-options.js';
import { addSearchCommands } from './search/commands.js';
import { addTrackingCommands } from './tracking/commands.js';

/** Runs the command line. `manifest` is its package.json. `addOwnCommands` adds to the client's commands, which every package has. */
export async function run(
  description: string,
  manifest: URL,
  addOwnCommands?: (program: Command) => void,
): Promise<void> {
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  const program = new Command('waypost')
    .description(description)
    .version(version, '--version', "print Waypost's version")
    .option('--json', 'print results and errors as JSON, one object a line')
    .on('option:json', () => (output.json = true))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      outputError: (text) => output.fail(usage(text.replace(/^error: /, '').trim())),
    })
    .addHelpText('after', EXIT_CODES_HELP)
    .exitOverride();

  // Output that nobody reads any more ends the command as an interruption does.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => process.kill(process.pid, 'SIGTERM'));

  addOwnCommands?.(program.commandsGroup('On this machine:'));
  addExchangeCommands(program);
  addTrackingCommands(program);
  addContractCommands(program.commandsGroup('For contracts and schemas:'));
  addRegistryCommands(program);
  addSearchCommands(program.commandsGroup('For search items:'));
  program.commandsGroup('Help:').helpCommand(true);
  guardRepeatedOptions(program);

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else output.fail(Failure.from(error));
  }
}
