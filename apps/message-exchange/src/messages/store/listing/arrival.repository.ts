import { Injectable } from '@nestjs/common';
import { Database, DatabaseSession, readStatement } from '@waypost/database';

/** The inbound feed's name among the mailboxes. No partner's id is empty. */
export const FEED = '';
/** The same for the feed of status changes. No partner's id has a line break. */
export const CHANGES = '\n';

const CHANNEL = 'arrival';
const NOTIFY = readStatement<[mailboxes: string]>(
  'notify-arrivals',
  `SELECT pg_notify('${CHANNEL}', mailbox) FROM json_array_elements_text($1) AS mailbox`,
);
const HEADS = readStatement<[mailboxes: string[]], Head>(
  'last-positions',
  `
  SELECT bp_id AS mailbox, (SELECT max(position) FROM outbound_message WHERE mailbox_id = id AND NOT swept) AS head
  FROM mailbox_name WHERE bp_id = ANY ($1)
  UNION ALL SELECT '${FEED}', max(position) FROM feed_entry
  UNION ALL SELECT chr(${CHANGES.charCodeAt(0)}), max(position) FROM status_change`,
);

interface Head {
  mailbox: string;
  head: string | null;
}

@Injectable()
export class ArrivalRepository {
  constructor(
    private readonly database: Database,
    private readonly session: DatabaseSession,
  ) {}

  listen(listener: (mailbox: string) => void): void {
    this.session.listen(CHANNEL, listener);
  }

  async notify(mailboxes: string[]): Promise<void> {
    await this.database.run(NOTIFY, JSON.stringify(mailboxes));
  }

  /** The last position of each mailbox, and of both feeds. */
  heads(mailboxes: string[]): Promise<Head[]> {
    return this.database.run(HEADS, mailboxes);
  }
}
