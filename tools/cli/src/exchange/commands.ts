import { InvalidArgumentError, Option, type Command } from 'commander';
import { usage } from '../failure.js';
import type { Client, ConnectionOptions } from '../http/client.js';
import { connect, wholeNumber, withConnection } from '../http/connection.js';
import { BEARER_HELP, bearerCredentials } from '../http/credentials.js';
import { find, showStatus, type FindOptions } from './find.js';
import { publishManifest } from './manifest.js';
import { partners, type PartnerOptions } from './partners.js';
import { receive, type ReceiveOptions } from './receive.js';
import { send, type SendOptions } from './send.js';
import { withdraw } from './statuses.js';

const FILE_HELP = 'the payload, - for standard input, or a folder whose files then move to sent/ or failed/';
/** A manifest says all about its messages. */
const NOT_WITH_MANIFEST = [
  ...['bpId', 'type', 'id', 'contentType', 'name', 'partnerTopic', 'reference'],
  ...['wait', 'follow', 'settle', 'topic', 'group', 'metadata'],
];

function client(options: ConnectionOptions & { follow?: boolean }): Client {
  return connect({ ...options, retries: options.follow ? Infinity : options.retries }, bearerCredentials());
}

export function addExchangeCommands(program: Command): void {
  const command = (name: string, description: string): Command => {
    return withConnection(
      program.command(name).description(description),
      'WAYPOST_EXCHANGE_URL',
      'http://127.0.0.1:8080',
      BEARER_HELP,
    );
  };

  sending(command('send', 'upload a file, or the files of a folder, as a partner, and print the message ids'))
    .argument('<file>', FILE_HELP)
    .action((file: string, options: SendOptions & ConnectionOptions) => {
      need({ '--bp-id': options.bpId, '--type': options.type });
      return send(client(options), file, options);
    });

  sending(command('publish', 'publish a file, or the files of a folder, to a partner, and print the message ids'))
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
        return publishManifest(client(options), options.manifest);
      }
      need({ 'A file': file, '--bp-id': options.bpId, '--type': options.type, '--topic': options.topic });
      return send(client(options), file ?? '', options);
    });

  command('receive', 'download new messages into a folder, each exactly once')
    .requiredOption('--into <folder>', 'where the files go; the cursor is kept in .waypost there')
    .option('--follow', 'keep waiting for more, and never give up on an outage')
    .option('--acknowledge', 'send a receipt for each file, once it is on the disk')
    .option('--keep-names', 'name each file as its sender did; nothing is overwritten')
    .option('--inbound', 'as an internal application, take what partners upload')
    .option('--bp-id <id>', 'the partner; with --inbound, a filter')
    .option('--topic <name>', 'only messages published into this topic')
    .option('--type <name>', 'with --inbound, only messages of this type')
    .action((options: ReceiveOptions & ConnectionOptions) => receive(client(options), options));

  addTrackingCommands(command);
}

function addTrackingCommands(command: (name: string, description: string) => Command): void {
  command('status', 'show what became of a message')
    .argument('<id>', 'the message id', uuid)
    .option('--bp-id <id>', "the partner; required with a partner's token")
    .action((id: string, options: { bpId?: string } & ConnectionOptions) =>
      showStatus(client(options), id, options.bpId),
    );

  command('find', 'search messages, newest first, in each direction that the token may see')
    .option('--bp-id <id>', "the partner; required with a partner's token")
    .option('--outbound', 'only what was published to partners')
    .option('--inbound', 'only what partners have uploaded')
    .option('--id <uuid>', 'the message id', uuid)
    .option('--status <status>', 'such as WAITING, OVERDUE or REJECTED')
    .option('--type <name>', 'the business type')
    .option('--reference <text>', "the partner's external reference")
    .option('--from <time>', 'stored at or after, such as 2026-01-31 (UTC) or 2026-01-31T08:00:00+01:00')
    .option('--to <time>', 'stored before')
    .option('--topic <name>', 'published into this topic')
    .option('--group <id>', 'published with this group')
    .option('--scan-status <status>', "the malware scan's, such as THREATS_FOUND")
    .option('--limit <count>', 'the most messages to show', wholeNumber, 100)
    .option('--csv', 'print every field as CSV')
    .action((options: FindOptions & ConnectionOptions) => find(client(options), options));

  command('withdraw', 'take back a published message, unless its download has begun')
    .argument('<id>', 'the message id', uuid)
    .requiredOption('--bp-id <id>', 'the partner that it was published to')
    .action((id: string, options: { bpId: string } & ConnectionOptions) => withdraw(client(options), id, options.bpId));

  command('partners', 'list partners with what waits for them, or show or change one')
    .argument('[bp-id]', 'the partner')
    .addOption(new Option('--suspend', 'refuse its requests').conflicts('resume'))
    .option('--resume', 'serve it again')
    .option('--quota <bytes>', 'how much of its uploads may wait to be collected', wholeNumber)
    .option('--no-quota', 'lift its quota')
    .action((bpId: string | undefined, options: PartnerOptions & ConnectionOptions) =>
      partners(client(options), bpId, options),
    );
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
    .option('--wait', 'wait for a receipt, and exit with 1 unless the message is acknowledged');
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

function uuid(text: string): string {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) throw new InvalidArgumentError('It must be a UUID.');
  return text;
}
