import type { Command } from 'commander';
import type { ConnectionOptions } from '../http/client.js';
import { connect, wholeNumber, withConnection } from '../http/connection.js';
import { BEARER_HELP, bearerCredentials } from '../http/credentials.js';
import { rebuild } from './rebuild.js';
import { search } from './search.js';
import { showStatus } from './status.js';

const onHost = (command: Command): Command =>
  withConnection(command, 'WAYPOST_SEARCH_URL', 'http://127.0.0.1:8082', BEARER_HELP);

export function addSearchCommands(program: Command): void {
  onHost(
    program.command('search').description('search among the objects that the token may see, the last modified first'),
  )
    .argument('<type>', 'the origin type')
    .argument('[query...]', 'words that must all match; also "a phrase", pre*, a | b, and -word after --')
    .option('--limit <count>', 'the most items to show', wholeNumber, 20)
    .action((type: string, words: string[], options: { limit: number } & ConnectionOptions) =>
      search(connect(options, bearerCredentials()), type, words.join(' '), options.limit),
    );

  const index = program.command('index').description("look after the search item host's indexes in OpenSearch");
  const command = (name: string, description: string): Command => onHost(index.command(name).description(description));

  command('status', 'show how far each index is behind, and its failed documents')
    .option('--limit <count>', 'the most failed documents to show for an index', wholeNumber, 10)
    .action((options: { limit: number } & ConnectionOptions) =>
      showStatus(connect(options, bearerCredentials()), options.limit),
    );

  command('rebuild', 'fill new indexes for a type beside the live ones, and then move its aliases')
    .argument('<type>', 'the origin type')
    .option('--no-wait', 'only start it')
    .action((type: string, options: { wait: boolean } & ConnectionOptions) =>
      rebuild(connect(options, bearerCredentials()), type, options.wait),
    );
}
