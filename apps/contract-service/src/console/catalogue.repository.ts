import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { ContractEntity, UploadEntity } from '../contracts/contract.entities.js';
import type { Source } from '../registry/registries.js';
import type { Overview, UnknownApp } from './views.js';

const OVERVIEW = `
  SELECT
    ARRAY(SELECT DISTINCT environment FROM current_deployment ORDER BY 1) AS environments,
    ARRAY(SELECT app_name FROM current_deployment UNION SELECT app_name FROM upload ORDER BY 1) AS apps,
    ARRAY(SELECT DISTINCT message_type FROM contract ORDER BY 1) AS "messageTypes",
    ARRAY(SELECT to_json(t) FROM (
      SELECT DISTINCT topic, environment FROM current_deployment JOIN contract USING (app_name, app_version) ORDER BY 1, 2) t) AS topics`;

const UNKNOWN = `
  SELECT app_name AS "appName", app_version AS "appVersion" FROM current_deployment d
  WHERE environment = $1 AND NOT EXISTS (SELECT FROM upload WHERE app_name = d.app_name AND app_version = d.app_version) ORDER BY 1`;

/** The names that the service knows, for the console to list and search. */
@Injectable()
export class CatalogueRepository {
  constructor(private readonly database: Database) {}

  async overview(): Promise<Overview> {
    const [overview] = await this.database.read((manager) => manager.query<[Overview]>(OVERVIEW));
    return overview;
  }

  /** The deployed versions that have no upload. */
  unknownIn(environment: string): Promise<UnknownApp[]> {
    return this.database.read((manager) => manager.query<UnknownApp[]>(UNKNOWN, [environment]));
  }

  hasUploads(appName: string): Promise<boolean> {
    return this.database.read((manager) => manager.existsBy(UploadEntity, { appName }));
  }

  /** Where the type came from in the latest upload that had it. */
  latestSourceOf(typeKey: string): Promise<(Source & { messageType: string }) | null> {
    return this.database.read((manager) =>
      manager
        .createQueryBuilder(ContractEntity, 'c')
        .innerJoin(UploadEntity, 'u', 'u.appName = c.appName AND u.appVersion = c.appVersion')
        .where({ typeKey })
        .orderBy('u.uploadedAt', 'DESC')
        .limit(1)
        .getOne(),
    );
  }
}
