import { Controller, Get, Header, Inject } from '@nestjs/common';
import { RequireAccess } from '@waypost/auth';
import { ConsoleFiles } from '@waypost/console';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import { z } from 'zod';
import { HistoryRepository } from '../history/history.repository.js';
import type { HistoryPage } from '../history/history.requests.js';
import { environment, name, trueOrFalse } from '../names.js';
import type { Settings } from '../settings.js';
import { WaysOutService } from '../updates/ways-out.service.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { ConsoleService } from './console.service.js';
import { MessageTypeViews } from './message-type-views.js';
import type { AppView, EnvironmentView, MessageTypeView, MigrationView, Overview, UnknownApp } from './views.js';

const VIEWS = /^(\/(environments|message-types|apps|versions)(\/[^/]+)?|\/history)?$/;

const environmentRequest = new RequestShape({ path: { environment } });
const typeRequest = new RequestShape({
  path: { name },
  query: { environment, reader: name.optional(), writer: name.optional() },
});
const appRequest = new RequestShape({
  path: { name },
  query: { environment: environment.optional(), version: name.optional() },
});
const migrationRequest = new RequestShape({ path: { messageType: name }, query: { environment, to: name } });
const historyRequest = new RequestShape({
  query: {
    app: name.optional(),
    exact: trueOrFalse.default(false),
    environment: environment.optional(),
    after: z
      .string()
      .regex(/^\d{1,18}$/, 'must be the number of an entry')
      .optional(),
    size: z.enum(['10', '50']).transform(Number),
  },
});

/** The page, and the data that it shows. That data is the page's own affair, and no part of the API. */
@Controller('console')
@RequireAccess('read')
export class ConsoleController extends ConsoleFiles {
  constructor(
    @Inject(SETTINGS) { server: { contextPath } }: Settings,
    private readonly catalogue: CatalogueRepository,
    private readonly views: ConsoleService,
    private readonly typeViews: MessageTypeViews,
    private readonly entries: HistoryRepository,
    private readonly waysOut: WaysOutService,
  ) {
    super({ title: 'Waypost contracts', contextPath, views: VIEWS });
  }

  @Get('data/overview')
  @Header('cache-control', 'no-store')
  overview(): Promise<Overview> {
    return this.catalogue.overview();
  }

  @Get('data/environments/:environment')
  @Header('cache-control', 'no-store')
  environment(@Input(environmentRequest) input: InputOf<typeof environmentRequest>): Promise<EnvironmentView> {
    return this.views.environment(input.environment);
  }

  @Get('data/environments/:environment/unknown')
  @Header('cache-control', 'no-store')
  unknownApps(@Input(environmentRequest) input: InputOf<typeof environmentRequest>): Promise<UnknownApp[]> {
    return this.catalogue.unknownIn(input.environment);
  }

  @Get('data/message-types/:name')
  @Header('cache-control', 'no-store')
  messageType(@Input(typeRequest) input: InputOf<typeof typeRequest>): Promise<MessageTypeView> {
    return this.typeViews.of(input);
  }

  @Get('data/message-types/:messageType/migration')
  @Header('cache-control', 'no-store')
  migration(@Input(migrationRequest) input: InputOf<typeof migrationRequest>): Promise<MigrationView> {
    return this.waysOut.migrationOf(input);
  }

  @Get('data/history')
  @Header('cache-control', 'no-store')
  history(
    @Input(historyRequest) { app, exact, environment, after, size }: InputOf<typeof historyRequest>,
  ): Promise<HistoryPage> {
    return this.entries.page({ appName: app, env: environment, after, size }, !exact);
  }

  @Get('data/apps/:name')
  @Header('cache-control', 'no-store')
  app(@Input(appRequest) input: InputOf<typeof appRequest>): Promise<AppView> {
    return this.views.app(input.name, input.environment, input.version);
  }
}
