import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { typeKeyOf } from '@waypost/registry';
import type { EntityManager } from 'typeorm';
import { forgetContractOfRuns, keepContractsOfRuns } from '../deployments/started-with.js';
import { addToHistory } from '../history/history.entity.js';
import type { ContractInput } from './contract.requests.js';
import { ContractEntity, StoredSchemaEntity, UploadEntity } from './contract.entities.js';

export type ResolvedContract = Omit<ContractEntity, 'appName' | 'appVersion'>;

interface Upload {
  appName: string;
  appVersion: string;
  transactionId?: string;
  username: string;
}

const WITHIN_VERSION = ['typeKey', 'messageTypeVersion', 'topic', 'role'] as const;

/** Keeps a statement well below PostgreSQL's 65,535 parameters. */
const ROWS_AT_ONCE = 1000;
const REMEMBERED_TRANSACTIONS = 10;

const FIRST_UPLOAD = `
  INSERT INTO upload (app_name, app_version, uploaded_at) VALUES ($1, $2, clock_timestamp())
  ON CONFLICT DO NOTHING RETURNING 1`;

@Injectable()
export class ContractsRepository {
  constructor(private readonly database: Database) {}

  /** Replaces the version's contracts, unless they came with the same transaction id. */
  async save(
    { appName, appVersion, transactionId, username }: Upload,
    contracts: ResolvedContract[],
    schemas: Map<string, string>,
  ): Promise<void> {
    const version = { appName, appVersion };
    await this.database.transaction(async (manager) => {
      const isFirst = (await manager.query<unknown[]>(FIRST_UPLOAD, [appName, appVersion])).length > 0;
      // Concurrent uploads of one version take turns from here on.
      const earlier = await manager.findOneOrFail(UploadEntity, {
        where: version,
        lock: { mode: 'pessimistic_write' },
      });
      if (!isFirst) await keepContractsOfRuns(manager, version);
      const superseded =
        earlier.transactionId === transactionId
          ? earlier.superseded
          : await switchTransaction(manager, earlier, transactionId);
      await manager.update(UploadEntity, version, {
        transactionId: transactionId ?? null,
        uploadedAt: () => 'clock_timestamp()',
        superseded,
      });
      await storeSchemas(manager, schemas);
      await insertMissing(
        manager,
        ContractEntity,
        contracts.map((contract) => ({ ...contract, ...version })),
      );
      await addToHistory(manager, 'UPLOADED', version, username);
    });
  }

  async remove({ appName, appVersion, ...named }: ContractInput<'remove'>, username: string): Promise<void> {
    const { messageType, messageTypeVersion, topic, role } = named;
    const version = { appName, appVersion };
    const contract = { ...version, typeKey: typeKeyOf(messageType), messageTypeVersion, topic, role };
    const stays = (other: ContractEntity): boolean => WITHIN_VERSION.some((field) => other[field] !== contract[field]);
    await this.database.transaction(async (manager) => {
      const upload = await manager.findOne(UploadEntity, { where: version, lock: { mode: 'pessimistic_write' } });
      if (!upload) return;
      // Otherwise a later upload with an earlier transaction's id would restore the deleted contract.
      const superseded = upload.superseded.map((earlier) => ({
        ...earlier,
        contracts: earlier.contracts.filter(stays),
      }));
      await manager.update(UploadEntity, version, { superseded });
      const { affected } = await manager.delete(ContractEntity, contract);
      const columns = { type_key: contract.typeKey, message_type_version: messageTypeVersion, topic, role };
      const wasRunning = await forgetContractOfRuns(manager, version, columns);
      if (affected || wasRunning)
        await addToHistory(manager, 'CONTRACT_DELETED', version, username, { contract: named });
    });
  }
}

/** Two builds of one version may take turns, and each must then find its earlier uploads again. */
async function switchTransaction(
  manager: EntityManager,
  upload: UploadEntity,
  next?: string,
): Promise<UploadEntity['superseded']> {
  const { appName, appVersion, transactionId, superseded } = upload;
  const ending =
    transactionId === null
      ? []
      : [{ transactionId, contracts: await manager.findBy(ContractEntity, { appName, appVersion }) }];
  await manager.delete(ContractEntity, { appName, appVersion });
  const resumed = superseded.find((earlier) => earlier.transactionId === next);
  await insertMissing(manager, ContractEntity, resumed?.contracts ?? []);
  return [...ending, ...superseded.filter((earlier) => earlier !== resumed)].slice(0, REMEMBERED_TRANSACTIONS);
}

/** In the order of their hashes, so that transactions that share new schemas cannot deadlock. */
export function storeSchemas(manager: EntityManager, contents: Map<string, string>): Promise<void> {
  const rows = [...contents.keys()].sort().map((hash) => ({ hash, content: contents.get(hash) }));
  return insertMissing(manager, StoredSchemaEntity, rows);
}

async function insertMissing(manager: EntityManager, entity: new () => object, rows: object[]): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    const some = rows.slice(start, start + ROWS_AT_ONCE);
    await manager.createQueryBuilder().insert().into(entity).values(some).orIgnore().updateEntity(false).execute();
  }
}
