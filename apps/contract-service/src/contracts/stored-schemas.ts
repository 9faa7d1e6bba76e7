import { Injectable } from '@nestjs/common';
import { deserializeSchema, type Schema } from '@waypost/avro';
import { Database } from '@waypost/database';
import type { MessageSchema } from '@waypost/registry';
import { LRUCache } from 'lru-cache';
import { Any } from 'typeorm';
import { ContractCompletion } from './contract-completion.js';
import { StoredSchemaEntity, type ContractEntity } from './contract.entities.js';
import type { Origin } from './incomplete-contracts.repository.js';

export type SchemaReference = Origin & Pick<ContractEntity, 'schemaHash' | 'valueHash' | 'keyHash'>;

/** Gives contracts their schemas. A stored schema never changes, so it needs no transaction and can be kept. */
@Injectable()
export class StoredSchemas {
  private readonly cache = new LRUCache<string, Schema>({ maxSize: 16_000_000 });

  constructor(
    private readonly database: Database,
    private readonly completion: ContractCompletion,
  ) {}

  /** Equal schemas are one object. A contract that cannot be completed gets the value that was stored with it. */
  async attachTo<Contract extends SchemaReference>(
    given: Contract[],
  ): Promise<(Contract & { schema: MessageSchema })[]> {
    const contracts = given.some(({ valueHash }) => !valueHash) ? await this.completed(given) : given;
    const hashes = contracts.flatMap(({ schemaHash, valueHash, keyHash }) => [valueHash ?? schemaHash, keyHash]);
    const schemas = await this.byHash([...new Set(hashes)].filter((hash) => hash !== null));
    const stored = (hash: string): Schema => {
      const schema = schemas.get(hash);
      if (!schema) throw new Error(`The schema ${hash} is not stored.`);
      return schema;
    };
    return contracts.map((contract) => {
      const { schemaHash, valueHash, keyHash } = contract;
      const schema = { value: stored(valueHash ?? schemaHash), key: keyHash ? stored(keyHash) : undefined };
      return { schema, ...contract };
    });
  }

  private completed<Contract extends SchemaReference>(contracts: Contract[]): Promise<Contract[]> {
    return Promise.all(
      contracts.map(async (contract) =>
        contract.valueHash ? contract : { ...contract, ...(await this.completion.complete(contract)) },
      ),
    );
  }

  private async byHash(hashes: string[]): Promise<Map<string, Schema | undefined>> {
    const schemas = new Map(hashes.map((hash) => [hash, this.cache.get(hash)]));
    const missing = hashes.filter((hash) => !schemas.get(hash));
    if (missing.length === 0) return schemas;
    const rows = await this.database.read((manager) => manager.findBy(StoredSchemaEntity, { hash: Any(missing) }));
    for (const { hash, content } of rows) {
      const schema = deserializeSchema(content);
      schemas.set(hash, schema);
      this.cache.set(hash, schema, { size: content.length });
    }
    return schemas;
  }
}
