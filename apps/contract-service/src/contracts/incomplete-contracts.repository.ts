import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { storeSchemas } from './contracts.repository.js';
import type { StoredForms } from './stored-forms.js';

/** Where a contract's schemas were read from. */
export interface Origin {
  registryUrl: string;
  resolvedCommit: string;
  messageType: string;
  messageTypeVersion: string;
}

const OF_NEXT_COMMIT = `
  SELECT DISTINCT registry_url AS "registryUrl", resolved_commit AS "resolvedCommit", message_type AS "messageType",
    message_type_version AS "messageTypeVersion"
  FROM contract
  WHERE value_hash IS NULL
    AND resolved_commit = (SELECT min(resolved_commit) FROM contract WHERE value_hash IS NULL AND resolved_commit > $1)`;

/** A locked row is left for the next time: waiting for it could deadlock with the upload that replaces it. */
const COMPLETE = `
  UPDATE contract SET value_hash = $5, key_hash = $6
  WHERE (app_name, app_version, identity) IN (
    SELECT app_name, app_version, identity FROM contract
    WHERE value_hash IS NULL
      AND (registry_url, resolved_commit, message_type, message_type_version) = ($1, $2, $3, $4)
    FOR UPDATE SKIP LOCKED)`;

@Injectable()
export class IncompleteContractsRepository {
  constructor(private readonly database: Database) {}

  /** Those of one commit: the one whose hash comes next. */
  originsAfter(commit: string): Promise<Origin[]> {
    return this.database.read((manager) => manager.query<Origin[]>(OF_NEXT_COMMIT, [commit]));
  }

  async complete(origin: Origin, { valueHash, keyHash, contents }: StoredForms): Promise<void> {
    const { registryUrl, resolvedCommit, messageType, messageTypeVersion } = origin;
    await this.database.transaction(async (manager) => {
      await storeSchemas(manager, contents);
      await manager.query(COMPLETE, [registryUrl, resolvedCommit, messageType, messageTypeVersion, valueHash, keyHash]);
    });
  }
}
