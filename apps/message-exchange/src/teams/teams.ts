import { Inject, Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { SETTINGS } from '@waypost/service';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';

/** An operator sees every status, and one who may write also changes every message. No operator gets a payload. */
const OPERATOR_ROLES = {
  exchange: [],
  see: ['b2boperations_#read', 'b2boperations_#write'],
  change: ['b2boperations_#write'],
};

/** `exchange` is publishing, collecting and answering. */
export type Purpose = keyof typeof OPERATOR_ROLES;

/**
 * Decides which message types a caller reaches. Every service that finds or lists messages for the internal API takes
 * the caller and asks here, so a controller cannot get a message without this check.
 */
@Injectable()
export class Teams {
  private readonly teams: Settings['messageexchange']['teams'];

  constructor(@Inject(SETTINGS) { messageexchange }: Settings) {
    this.teams = messageexchange.teams;
  }

  /** Nothing stands for all types. A partner is held to its own messages by its role, and not by a team. */
  typesOf(caller: Caller, purpose: Purpose): string[] | undefined {
    if (this.teams.length === 0 || caller.isFromGateway) return undefined;
    if (OPERATOR_ROLES[purpose].some((role: string) => caller.hasUserRole(role))) return undefined;
    const own = this.teams.filter(({ clients }) => clients.some((client) => caller.clientIds.includes(client)));
    if (own.length === 0) throw problem('NO_TEAM', "No team has the token's sub, client_id or azp among its clients.");
    const types = new Set(own.flatMap(({ messageTypes }) => messageTypes));
    return types.has('*') ? undefined : [...types];
  }

  /** For a list that has a filter by type of its own. */
  typesAmong(wanted: string | undefined, caller: Caller, purpose: Purpose): string[] | undefined {
    const types = this.typesOf(caller, purpose);
    return wanted === undefined ? types : (types ?? [wanted]).filter((type) => type === wanted);
  }

  reaches(caller: Caller, purpose: Purpose, { messageType }: { messageType: string }): boolean {
    return this.typesOf(caller, purpose)?.includes(messageType) ?? true;
  }

  /** Gives nothing for another team's message, exactly as for an unknown id. */
  async find<Message extends { messageType: string }>(
    caller: Caller,
    purpose: Purpose,
    lookUp: () => Promise<Message | undefined>,
  ): Promise<Message | undefined> {
    const [types, message] = [this.typesOf(caller, purpose), await lookUp()];
    return message && (types?.includes(message.messageType) ?? true) ? message : undefined;
  }
}
