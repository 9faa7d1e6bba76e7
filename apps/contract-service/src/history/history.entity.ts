import { Column, Entity, PrimaryGeneratedColumn, type EntityManager } from 'typeorm';

export const ACTIONS = ['UPLOADED', 'CONTRACT_DELETED', 'RESERVED', 'DEPLOYED', 'UNDEPLOYED'] as const;

/** Who changed what. Rows are only ever added. */
@Entity('history')
export class HistoryEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' }) id!: string;
  @Column('text') action!: (typeof ACTIONS)[number];
  @Column('text', { name: 'app_name' }) appName!: string;
  @Column('text', { name: 'app_version', nullable: true }) appVersion!: string | null;
  @Column('text', { nullable: true }) environment!: string | null;
  @Column('text', { nullable: true }) username!: string | null;
  @Column({ type: 'timestamptz', insert: false }) at!: Date;
}

/** Call it in the transaction that makes the change. */
export async function addToHistory(
  manager: EntityManager,
  action: HistoryEntity['action'],
  { appName, appVersion, environment }: { appName: string; appVersion: string; environment?: string },
  username: string,
): Promise<void> {
  await manager.insert(HistoryEntity, { action, appName, appVersion, environment, username });
}
