import { InvalidArgumentError, Option, type Command } from 'commander';
import { each, uuid } from '../arguments.js';
import { usage } from '../failure.js';
import type { ConnectionOptions } from '../http/client.js';
import { wholeNumber } from '../http/connection.js';
import { clientFor, exchangeCommand, FOR } from './connection.js';
import { publishManifest } from './manifest.js';
import { receive, type ReceiveOptions } from './receive.js';
import { send, type SendOptions } from './send.js';

/** About 23 days, which is nearly the most that a timer can wait. */
const MAX_TIMEOUT_SECONDS = 2_000_000;
const FILE_HELP = 'the payload, - for standard input, or a folder whose files then move to sent/ or failed/';
/** A manifest says all about its messages. */
const NOT_WITH_MANIFEST = [
  ...['bpId', 'type', 'id', 'contentType', 'name', 'partnerTopic', 'reference'],
  ...['wait', 'timeout', 'follow', 'settle', 'topic', 'group', 'metadata'],
];

export function addExchangeCommands(program: Command): void {
  sending(
    exchangeCommand(
      program,
      FOR.partners,
      'send',
      'upload a file, or the files of a folder, as a partner, and print the message ids',
    ),
  )
    .argument('<file>', FILE_HELP)
    .action((file: string, options: SendOptions & ConnectionOptions) => {
      need({ '--bp-id': options.bpId, '--type': options.type });
      return send(clientFor(options), file, options);
    });

  sending(
    exchangeCommand(
      program,
      FOR.applications,
      'publish',
      'publish a file, or the files of a folder, to a partner, and print the message ids',
    ),
  )
    .argument('[file]', FILE_HELP)
    .option('--topic <name>', 'the topic to publish into (required)')
    .option('--group <id>', 'ties several messages together')
    .option('--metadata <name=value>', 'metadata for the partner; may be repeated', addMetadata)
    .addOption(
      new Option(
        '--manifest <file>',
        'instead, publish the messages that a file of JSON lines lists, in order',
      ).conflicts(NOT_WITH_MANIFEST),
    )
    .action((file: string | undefined, options: SendOptions & ConnectionOptions & { manifest?: string }) => {
      if (options.manifest !== undefined) {
        if (file !== undefined) throw usage('Give a file or --manifest, not both.');
        return publishManifest(clientFor(options), options.manifest);
      }
      need({ 'A file': file, '--bp-id': options.bpId, '--type': options.type, '--topic': options.topic });
      return send(clientFor(options), file ?? '', options);
    });

  exchangeCommand(program, FOR.partners, 'receive', 'download new messages into a folder, each exactly once')
    .requiredOption('--into <folder>', 'where the files go; the cursor is kept in .waypost there')
    .option('--follow', 'keep waiting for more, and never give up on an outage')
    .option('--acknowledge', 'send a receipt for each file, once it is on the disk')
    .option('--keep-names', 'name each file as its sender did; nothing is overwritten')
    .option('--unanswered', 'leave out messages that have a receipt, as after the loss of the folder')
    .option('--skip <id>', 'pass over this message for good, such as a damaged one; may be repeated', each(uuid))
    .option('--inbound', 'as an internal application, take what partners upload')
    .option('--bp-id <id>', 'the partner; with --inbound, a filter')
    .option('--topic <name>', 'only messages published into this topic')
    .option('--type <name>', 'with --inbound, only messages of this type')
    .action((options: ReceiveOptions & ConnectionOptions) => receive(clientFor(options), options));
}

function sending(command: Command): Command {
  return command
    .option('--bp-id <id>', "the business partner's id (required)")
    .option('--type <name>', 'the business type of the message (required)')
    .option('--id <uuid>', 'the message id; a new one by default', uuid)
    .option('--content-type <type>', "by default, from the file's extension")
    .option('--name <name>', "the file name that the receiver is offered; the file's own by default")
    .option('--no-name', 'send no file name')
    .option('--follow', 'with a folder, keep waiting for more, and never give up on an outage')
    .option('--settle <seconds>', 'with a folder, how long a file must stay unchanged', wholeNumber, 3)
    .option('--partner-topic <text>', 'stored with the message')
    .option('--reference <text>', "the partner's external reference")
    .option('--wait', 'wait for a receipt, and exit with 1 unless the message is acknowledged')
    .option('--timeout <seconds>', 'with --wait, exit with 5 if no receipt comes in this time', timeout);
}

function need(values: Record<string, string | undefined>): void {
  const [missing] = Object.entries(values).find(([, value]) => value === undefined) ?? [];
  if (missing) throw usage(`${missing} is required.`);
}

function addMetadata(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must look like name=value.');
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}

function timeout(text: string): number {
  const seconds = wholeNumber(text);
  if (seconds < 1 || seconds > MAX_TIMEOUT_SECONDS)
    throw new InvalidArgumentError(`It must be from 1 to ${MAX_TIMEOUT_SECONDS}.`);
  return seconds;
}
