import { Module, type DynamicModule } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { Readiness } from '@waypost/service';
import { DatabaseProbe } from './database-probe.js';
import { DatabaseSession } from './database-session.js';
import { Database, type DatabaseDefinition } from './database.js';
import type { DatasourceSettings } from './datasource-settings.js';

@Module({})
export class DatabaseModule {
  static forRoot(settings: DatasourceSettings, definition: DatabaseDefinition): DynamicModule {
    const useFactory = (loops: BackgroundLoops): DatabaseSession => new DatabaseSession(settings, loops);
    const providers = [
      { provide: Database, useFactory: () => Database.open(settings, definition) },
      { provide: Readiness, useValue: new DatabaseProbe(settings) },
      ...(definition.session ? [{ provide: DatabaseSession, useFactory, inject: [BackgroundLoops] }] : []),
    ];
    return { module: DatabaseModule, global: true, providers, exports: providers };
  }
}
