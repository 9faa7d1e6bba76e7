import { InvalidArgumentError, Option, type Command } from 'commander';
import { Client, withConnection, type ConnectionOptions } from '../http/client.js';
import { BEARER_HELP, bearerCredentials } from '../http/credentials.js';
import { INTERNAL_API, PARTNER_API, receive, type ReceiveOptions } from './receive.js';
import { send, type SendOptions } from './send.js';

type Metadata = [string, string][];

export function addExchangeCommands(program: Command): void {
  const command = (name: string, description: string): Command => {
    return withConnection(
      program.command(name).description(description),
      'WAYPOST_EXCHANGE_URL',
      'http://127.0.0.1:8080',
      BEARER_HELP,
    );
  };

  sending(command('send', 'upload a file as a partner, and print its message id')).action(
    (file: string, options: SendOptions & ConnectionOptions) => {
      return send(new Client(options, bearerCredentials()), file, options, { base: PARTNER_API });
    },
  );

  sending(command('publish', 'publish a file to a partner, and print its message id'))
    .requiredOption('--topic <name>', 'the topic to publish into')
    .option('--group <id>', 'ties several messages together')
    .option('--metadata <name=value>', 'metadata for the partner; may be repeated', addMetadata)
    .action(
      (
        file: string,
        options: SendOptions & ConnectionOptions & { topic: string; group?: string; metadata?: Metadata },
      ) => {
        const metadata =
          options.metadata && Buffer.from(JSON.stringify(Object.fromEntries(options.metadata))).toString('base64');
        const target = {
          base: INTERNAL_API,
          query: { topicName: options.topic, groupId: options.group },
          headers: { 'mes-metadata': metadata },
        };
        return send(new Client(options, bearerCredentials()), file, options, target);
      },
    );

  command('receive', 'download new messages into a folder, each exactly once')
    .requiredOption('--into <folder>', 'where the files go; the cursor is kept in .waypost there')
    .option('--follow', 'keep waiting for more, and never give up on an outage')
    .option('--inbound', 'as an internal application, take what partners upload')
    .option('--bp-id <id>', 'the partner; with --inbound, a filter')
    .option('--topic <name>', 'only messages published into this topic')
    .option('--type <name>', 'with --inbound, only messages of this type')
    .action((options: ReceiveOptions & ConnectionOptions) => {
      const retries = options.follow ? Infinity : options.retries;
      return receive(new Client({ ...options, retries }, bearerCredentials()), options);
    });
}

function sending(command: Command): Command {
  return command
    .argument('<file>', 'the payload, or - for standard input')
    .addOption(new Option('--bp-id <id>', "the business partner's id").makeOptionMandatory())
    .requiredOption('--type <name>', 'the business type of the message')
    .option('--id <uuid>', 'the message id; a new one by default', uuid)
    .option('--content-type <type>', "by default, from the file's extension")
    .option('--partner-topic <text>', 'stored with the message')
    .option('--reference <text>', "the partner's external reference");
}

function addMetadata(pair: string, earlier: Metadata = []): Metadata {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must look like name=value.');
  return [...earlier, [pair.slice(0, at), pair.slice(at + 1)]];
}

function uuid(text: string): string {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) throw new InvalidArgumentError('It must be a UUID.');
  return text;
}
