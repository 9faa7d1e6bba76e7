import { Option, type Command } from 'commander';
import { dayOrTime, each, uuid } from '../arguments.js';
import { clientFor, exchangeCommand, FOR } from '../exchange/connection.js';
import { usage } from '../failure.js';
import type { ConnectionOptions } from '../http/client.js';
import { connect, wholeNumber, withConnection } from '../http/connection.js';
import { NO_CREDENTIALS } from '../http/credentials.js';
import { listAudit, type AuditOptions } from './audit.js';
import { erase, extend, redeliver, withdraw } from './changes.js';
import { printEvidence } from './evidence.js';
import { find, showStatus, type FindOptions } from './find.js';
import type { Whereabouts } from './locate.js';
import { partners, type PartnerOptions } from './partners.js';
import { restoreAudit } from './restore.js';
import { verify, type VerifyOptions } from './verify.js';

const BP_ID_HELP = "the partner; required with a partner's token";

export function addTrackingCommands(program: Command): void {
  addLookUps(program);
  addEvidenceCommands(program);
  addPublisherCommands(program);
  addMessageCare(program);
  addPartnersCommand(program);
  addAuditCommand(program);
}

function addLookUps(program: Command): void {
  exchangeCommand(program, FOR.partners, 'status', 'show what became of a message')
    .argument('<id>', 'the message id', uuid)
    .option('--bp-id <id>', BP_ID_HELP)
    .action((id: string, options: { bpId?: string } & ConnectionOptions) =>
      showStatus(clientFor(options), id, options.bpId),
    );

  exchangeCommand(
    program,
    FOR.partners,
    'find',
    'search messages, newest first, in each direction that the token may see',
  )
    .argument('[text]', 'any part of a reference or a file name, or the start of an id, in any letter case')
    .option('--bp-id <id>', BP_ID_HELP)
    .option('--inside', 'search inside texts even if the text is a whole reference or id')
    .option('--outbound', 'only what was published to partners')
    .option('--inbound', 'only what partners have uploaded')
    .option('--id <uuid>', 'the message id', uuid)
    .option('--status <status>', 'such as WAITING, OVERDUE, UNANSWERED or REJECTED')
    .option('--type <name>', 'the business type')
    .option('--reference <text>', "the partner's external reference")
    .option('--from <time>', 'stored at or after, such as 2026-01-31 (UTC) or 2026-01-31T08:00:00+01:00')
    .option('--to <time>', 'stored before')
    .option('--topic <name>', 'published into this topic')
    .option('--group <id>', 'published with this group')
    .option('--scan-status <status>', "the malware scan's, such as THREATS_FOUND")
    .option('--limit <count>', 'the most messages to show', wholeNumber, 100)
    .option('--csv', 'print every field as CSV')
    .addOption(new Option('--xlsx <file>', 'save every field as an Excel workbook, with text cells').conflicts('csv'))
    .action((text: string | undefined, options: FindOptions & ConnectionOptions) =>
      find(clientFor(options), { ...options, text }),
    );
}

function addEvidenceCommands(program: Command): void {
  aboutOneMessage(exchangeCommand(program, FOR.partners, 'evidence', 'print a signed statement about a message'))
    .option('--save-keys <file>', "also save the exchange's public keys, with which it can be verified offline")
    .action((id: string, options: Whereabouts & { saveKeys?: string } & ConnectionOptions) =>
      printEvidence(clientFor(options), id, options),
    );

  const command = program.command('verify').helpGroup(FOR.partners);
  withConnection(command, 'WAYPOST_EXCHANGE_URL', 'http://127.0.0.1:8080', '\nIt needs no credentials.')
    .description('check a statement, and show who did what and when; exit code 1 is no')
    .argument('<file>', 'what `evidence` has printed')
    .option('--keys <file>', "saved public keys, to use instead of the exchange's")
    .option('--document <file>', 'also check that the statement is about this file')
    .action((file: string, options: VerifyOptions & ConnectionOptions) =>
      verify(() => connect(options, NO_CREDENTIALS), file, options),
    );
}

function addPublisherCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    exchangeCommand(program, FOR.applications, name, description)
      .argument('<id>', 'the message id', uuid)
      .requiredOption('--bp-id <id>', 'the partner that it was published to');

  command('withdraw', 'take back a published message, unless its download has begun').action(
    (id: string, options: { bpId: string } & ConnectionOptions) => withdraw(clientFor(options), id, options.bpId),
  );
  command('redeliver', 'publish a copy of a message to the same partner, and print its new id')
    .option('--id <uuid>', "the copy's id; a new one by default", uuid)
    .action((id: string, options: { bpId: string; id?: string } & ConnectionOptions) =>
      redeliver(clientFor(options), id, options.bpId, options.id),
    );
}

function addMessageCare(program: Command): void {
  aboutOneMessage(exchangeCommand(program, FOR.operators, 'extend', 'keep a message from expiring until a later time'))
    .requiredOption('--until <time>', 'such as 2026-01-31 (its start in UTC) or 2026-01-31T08:00:00+01:00', dayOrTime)
    .action((id: string, options: Whereabouts & { until: Date } & ConnectionOptions) =>
      extend(clientFor(options), id, options),
    );
  aboutOneMessage(exchangeCommand(program, FOR.operators, 'erase', "remove a message's payload for good")).action(
    (id: string, options: Whereabouts & ConnectionOptions) => erase(clientFor(options), id, options),
  );
}

function addPartnersCommand(program: Command): void {
  exchangeCommand(program, FOR.operators, 'partners', 'list partners with what waits for them, or show or change one')
    .argument('[bp-id]', 'the partner')
    .option('--closed', 'list the closed partners too')
    .option('--name <text>', 'its name')
    .option('--no-name', 'remove its name')
    .option('--contact <text>', 'whom to ask there')
    .option('--no-contact', 'remove its contact')
    .addOption(
      new Option('--type <name>', 'a type that it may upload; give each, since they replace the earlier ones')
        .argParser(each(String))
        .conflicts('anyType'),
    )
    .option('--any-type', 'let it upload every type')
    .addOption(new Option('--suspend', 'refuse its requests').conflicts('resume'))
    .option('--resume', 'serve it again')
    .addOption(new Option('--close', 'refuse its requests, and also messages to it').conflicts('reopen'))
    .option('--reopen', 'undo --close')
    .option('--quota <bytes>', 'how much of its uploads may wait to be collected', wholeNumber)
    .option('--no-quota', 'lift its quota')
    .action((bpId: string | undefined, options: PartnerOptions & ConnectionOptions) =>
      partners(clientFor(options), bpId, options),
    );
}

function addAuditCommand(program: Command): void {
  exchangeCommand(program, FOR.operators, 'audit', 'list who changed a message or a partner, newest first')
    .option('--bp-id <id>', 'only about this partner')
    .option('--id <uuid>', 'only about this message', uuid)
    .option('--subject <subject>', 'only what the holder of this token subject did')
    .option('--from <time>', 'at or after, such as 2026-01-31 (UTC) or 2026-01-31T08:00:00+01:00', dayOrTime)
    .option('--to <time>', 'before', dayOrTime)
    .option('--limit <count>', 'the most entries to show; 100 by default, and all with --json', wholeNumber)
    .addOption(
      new Option(
        '--restore <file>',
        "after a restore of the database, apply again the entries since --from that the exchange's log or a saved list has",
      ).conflicts(['bpId', 'id', 'subject', 'to', 'limit']),
    )
    .action((options: AuditOptions & { restore?: string } & ConnectionOptions) => {
      if (options.restore === undefined) return listAudit(clientFor(options), options);
      if (!options.from) throw usage('--restore needs --from, with the time of the backup or a little before it.');
      return restoreAudit(clientFor(options), options.restore, options.from);
    });
}

function aboutOneMessage(command: Command): Command {
  return command
    .argument('<id>', 'the message id', uuid)
    .option('--bp-id <id>', BP_ID_HELP)
    .addOption(new Option('--outbound', 'it was published to the partner').conflicts('inbound'))
    .option('--inbound', 'the partner has uploaded it');
}
