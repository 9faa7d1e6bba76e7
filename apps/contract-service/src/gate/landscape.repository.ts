import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import type { Contract } from './interaction.js';

/** What is deployed in one environment. */
export interface Landscape<Known extends Contract = Contract> {
  contracts: Known[];
  /**
   * For each app whose deployed version has no upload, the contracts that it probably has: those of its latest upload,
   * and of the last version with an upload that was deployed here. They carry the deployed version's number.
   */
  presumed: Contract[];
}

/** A `Contract`, from the table `c`, without the name and version of its app. */
export const CONTRACT_COLUMNS = `
  c.type_key AS "typeKey", c.message_type AS "messageType", c.message_type_version AS "messageTypeVersion", c.topic,
  c.role, c.is_command AS "isCommand", c.registry_url AS "registryUrl", c.branch, c.resolved_commit AS "resolvedCommit",
  c.schema_hash AS "schemaHash", c.value_hash AS "valueHash", c.key_hash AS "keyHash"`;

/**
 * The contracts of the `versions` in the environment $1, of the types $2 or of all. It starts from the versions, and
 * `OFFSET 0` keeps the planner to that, so that no step reads the history.
 */
export const contractsOf = (versions: string, moreColumns: string): string => `
  SELECT d.app_name AS "appName", d.app_version AS "appVersion", ${CONTRACT_COLUMNS}, ${moreColumns}
  FROM ${versions} d
  LEFT JOIN LATERAL (SELECT app_version FROM upload WHERE app_name = d.app_name AND app_version = d.app_version OFFSET 0) uploaded ON true
  LEFT JOIN LATERAL (
    SELECT app_version FROM upload WHERE uploaded.app_version IS NULL AND app_name = d.app_name ORDER BY uploaded_at DESC LIMIT 1
  ) latest ON true
  LEFT JOIN LATERAL (
    SELECT app_version FROM deployment past
    WHERE latest.app_version IS NOT NULL AND environment = d.environment AND app_name = d.app_name
      AND EXISTS (SELECT FROM upload WHERE app_name = past.app_name AND app_version = past.app_version OFFSET 0)
    ORDER BY id DESC LIMIT 1
  ) last_known ON true,
  LATERAL (SELECT DISTINCT unnest(ARRAY[uploaded.app_version, latest.app_version, last_known.app_version]) AS app_version) v,
  LATERAL (
    SELECT * FROM contract
    WHERE app_name = d.app_name AND app_version = v.app_version AND ($2::text[] IS NULL OR type_key = ANY ($2)) OFFSET 0
  ) c
  WHERE d.environment = $1
  ORDER BY d.app_name, d.app_version, c.topic, c.type_key, c.role, c.identity`;

const LANDSCAPE = contractsOf('current_deployment', 'uploaded.app_version IS NULL AS presumed');

@Injectable()
export class LandscapeRepository {
  constructor(private readonly database: Database) {}

  /** One statement, and so one state of the deployments. Without `typeKey` it has every message type. */
  async of(environment: string, typeKey?: string): Promise<Landscape> {
    const values = [environment, typeKey === undefined ? null : [typeKey]];
    const rows = await this.database.read((manager) =>
      manager.query<(Contract & { presumed: boolean })[]>(LANDSCAPE, values),
    );
    return { contracts: rows.filter(({ presumed }) => !presumed), presumed: rows.filter(({ presumed }) => presumed) };
  }
}
