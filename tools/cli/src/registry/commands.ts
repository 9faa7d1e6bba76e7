import { DEFAULT_LIMITS } from '@waypost/avro';
import { readImportFolders, type ReadingRules } from '@waypost/registry';
import { SettingsError } from '@waypost/settings';
import type { Command } from 'commander';
import { clientFor, importPathOption, remote } from '../contracts/commands.js';
import { EXIT, Failure, usage } from '../failure.js';
import type { ConnectionOptions } from '../http/client.js';
import { output } from '../output.js';
import { Checkout } from './checkout.js';
import { fitOf, type Fit } from './deployed-fit.js';
import { contentsOf } from './message-types.js';
import { noticesOf } from './notices.js';
import { asMarkdown, asText, type Report } from './report.js';
import { parseRetirement, stillInUse, type Retirement } from './retirements.js';
import { atRevision, workingTree } from './revisions.js';
import { judgeChange, type NewVersion } from './rules.js';

interface Options extends ConnectionOptions {
  base: string;
  importPath?: string[];
  retire?: Retirement[];
  env?: string;
  markdown?: boolean;
}

export function addRegistryCommands(program: Command): void {
  const registry = program.command('registry').description('work with a registry of message types');
  remote(registry, 'check <folder>', "judge a registry's working tree against a commit; exit code 1 is no")
    .requiredOption('--base <ref>', 'what is published, such as origin/main')
    .addOption(importPathOption())
    .option(
      '--retire <type[@version]>',
      'allow the removal of a published type or version; may be repeated',
      parseRetirement,
    )
    .option(
      '--env <environment>',
      'also ask the service whom each new version fits, and whether a retired one is in use',
    )
    .option('--markdown', 'print the report for a pull request')
    .action(checkRegistry);
}

async function checkRegistry(folder: string, options: Options): Promise<void> {
  const rules = rulesFor(options.importPath ?? []);
  const checkout = Checkout.around(folder);
  const base = atRevision(checkout, options.base, rules);
  const [before, after] = [await contentsOf(base), await contentsOf(workingTree(checkout, rules))];
  if (before.types.length + after.types.length + after.broken.size === 0)
    throw usage(
      `${folder} has no descriptor/<system>/event/<folder>/<Type>.json. Name the folder that holds descriptor.`,
    );
  const { retire = [], env } = options;
  const judgement = judgeChange(before, after, retire);
  const { findings, added, retired, compared } = judgement;
  if (env !== undefined && retired.length > 0) findings.push(...(await stillInUse(retired, clientFor(options), env)));
  const fits = await fitsOf(added, options);
  const environment = fits && options.env?.toUpperCase();
  const newVersions = added.map(({ type, version: { entry } }, index) => {
    const { version, compatibilityMode } = entry;
    return { messageType: type.descriptor.messageType, version, compatibilityMode, deployed: fits?.[index] };
  });
  const passed = findings.length === 0;
  const report: Report = {
    passed,
    base: base.hash,
    messageTypes: after.types.length,
    comparedVersions: compared,
    findings,
    notices: noticesOf(before, after, judgement, retire),
    retired: retired.map(({ messageType, version }) => ({ messageType, version })),
    environment,
    newVersions,
  };
  output.result(report, options.markdown ? asMarkdown(report) : asText(report));
  if (!passed) process.exitCode = EXIT.no;
}

/** The verdict does not depend on the service, so the report goes out without it too. */
async function fitsOf(added: NewVersion[], options: Options): Promise<Fit[][] | undefined> {
  if (options.env === undefined) return undefined;
  try {
    const [client, fits] = [clientFor(options), new Array<Fit[]>()];
    for (const version of added) fits.push(await fitOf(version, client, options.env));
    return fits;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    output.notice(`The report lacks the deployed apps: ${error.message}`);
    return undefined;
  }
}

function rulesFor(importPaths: string[]): ReadingRules {
  try {
    return { ...DEFAULT_LIMITS, importFolders: readImportFolders(importPaths, () => '--import-path') };
  } catch (error) {
    throw error instanceof SettingsError ? usage(error.message) : error;
  }
}
