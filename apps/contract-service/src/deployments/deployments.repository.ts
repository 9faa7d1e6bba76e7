import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { addToHistory } from '../history/history.entity.js';
import type { Deployment } from '../names.js';
import { CurrentDeploymentEntity, DeploymentEntity } from './deployment.entities.js';
import { cancelReservation, endReservationsUpTo } from './reservations.js';

@Injectable()
export class DeploymentsRepository {
  constructor(private readonly database: Database) {}

  /** The current row is written before the history: its lock puts that in the same order. */
  async record({ appName, appVersion, environment }: Deployment, username: string): Promise<void> {
    await this.database.transaction(async (manager) => {
      await endReservationsUpTo(manager, { appName, appVersion, environment }, () =>
        manager.upsert(CurrentDeploymentEntity, { appName, appVersion, environment }, ['environment', 'appName']),
      );
      await manager.insert(DeploymentEntity, { appName, appVersion, environment });
      await addToHistory(manager, 'DEPLOYED', { appName, appVersion, environment }, username);
    });
  }

  /** It tells whether there was one. */
  cancelReservation(deployment: Deployment, started: boolean, username: string): Promise<boolean> {
    return this.database.transaction(async (manager) => {
      const cancelled = await cancelReservation(manager, deployment, started);
      if (cancelled) await addToHistory(manager, 'RESERVATION_CANCELLED', deployment, username, { started });
      return cancelled;
    });
  }

  async undeploy(app: Omit<Deployment, 'appVersion'>, username: string): Promise<void> {
    await this.database.transaction(async (manager) => {
      const ended = await manager.findOne(CurrentDeploymentEntity, { where: app, lock: { mode: 'pessimistic_write' } });
      if (!ended) return;
      await manager.delete(CurrentDeploymentEntity, app);
      await addToHistory(manager, 'UNDEPLOYED', ended, username);
    });
  }

  async latest(count: number): Promise<Omit<DeploymentEntity, 'id'>[]> {
    const deployments = await this.database.read((manager) =>
      manager.find(DeploymentEntity, { order: { id: 'DESC' }, take: count }),
    );
    return deployments.map(({ appName, appVersion, environment, createdAt }) => ({
      appName,
      appVersion,
      environment,
      createdAt,
    }));
  }

  current(): Promise<CurrentDeploymentEntity[]> {
    return this.database.read((manager) =>
      manager.find(CurrentDeploymentEntity, { order: { environment: 'ASC', appName: 'ASC' } }),
    );
  }
}
