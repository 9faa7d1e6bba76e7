import { Injectable } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { Database } from '@waypost/database';
import { typeKeyOf } from '@waypost/registry';
import type { ContractInput } from './contract.requests.js';

const VERSIONS_AT_ONCE = 20;

/** The next versions of apps, each with its matching contracts as JSON. A version is never split between pages. */
const pageOf = (versions: string): string => `
  SELECT v.app_name AS "appName", v.app_version AS "appVersion", (
    SELECT string_agg(json_strip_nulls(to_json(c))::text, ',') FROM (
      SELECT app_name AS "appName", app_version AS "appVersion", message_type AS "messageType",
        message_type_version AS "messageTypeVersion", topic, role, registry_url AS "registryUrl", branch,
        commit_hash AS "commitHash", compatibility_mode AS "compatibilityMode", encryption_key_id AS "encryptionKeyId"
      FROM contract
      WHERE app_name = v.app_name AND app_version = v.app_version
        AND ($4::text IS NULL OR type_key = $4) AND ($5::text IS NULL OR topic = $5) AND ($6::text IS NULL OR role = $6)
      ORDER BY 3, 4, 5, 6, 7, 8, 9, 10, 11
    ) c) AS json
  FROM (
    SELECT app_name, app_version FROM ${versions}
    WHERE (app_name, app_version) > ($1, $2) AND ($3::text IS NULL OR app_name = $3)
    ORDER BY 1, 2 LIMIT ${VERSIONS_AT_ONCE}
  ) v
  ORDER BY 1, 2`;

const OF_ALL = pageOf('upload');
const OF_DEPLOYED = pageOf('(SELECT * FROM current_deployment WHERE environment = $7) deployed');

interface Row {
  appName: string;
  appVersion: string;
  json: string | null;
}

@Injectable()
export class ContractListRepository {
  /** One page is read at a time, so that long lists leave the pool and the database to the verdicts. */
  private readonly pages = new FairSlots(1);

  constructor(private readonly database: Database) {}

  /** The elements of a JSON array, several in each text. It holds no connection while the caller is busy with one. */
  async *asJson(
    { env, appName, messageType, topic, role }: ContractInput<'list'>,
    username: string,
  ): AsyncGenerator<string> {
    const filters = [appName, messageType && typeKeyOf(messageType), topic, role, ...(env ? [env] : [])];
    for (let last: Omit<Row, 'json'> | undefined = { appName: '', appVersion: '' }; last;) {
      const values: unknown[] = [last.appName, last.appVersion, ...filters];
      const rows: Row[] = await this.pages.run(CallerKey.client(username), () =>
        this.database.read((manager) => manager.query(env ? OF_DEPLOYED : OF_ALL, values)),
      );
      const elements = rows.flatMap(({ json }) => json ?? []).join(',');
      if (elements) yield elements;
      last = rows[VERSIONS_AT_ONCE - 1];
    }
  }
}
