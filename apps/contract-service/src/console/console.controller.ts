import { readFile } from 'node:fs/promises';
import { applyDecorators, Controller, Get, Header, Inject } from '@nestjs/common';
import { RequireAccess } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import { environment, name } from '../names.js';
import type { Settings } from '../settings.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { ConsoleService } from './console.service.js';
import type { AppView, EnvironmentView, MessageTypeView, Overview } from './views.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const PageFile = (type: string): MethodDecorator =>
  applyDecorators(
    Header('content-type', `${type}; charset=utf-8`),
    Header('content-security-policy', POLICY),
    Header('x-content-type-options', 'nosniff'),
  );

/** The build puts the page's files beside the bundle that holds this one. */
const pageFile = (name: string): Promise<string> => readFile(new URL(`console/${name}`, import.meta.url), 'utf8');

const environmentRequest = new RequestShape({ path: { environment } });
const typeRequest = new RequestShape({
  path: { name },
  query: { environment, reader: name.optional(), writer: name.optional() },
});
const appRequest = new RequestShape({ path: { name }, query: { environment: environment.optional() } });

/** The page, and the data that it shows. That data is the page's own affair, and no part of the API. */
@Controller('console')
@RequireAccess('read')
export class ConsoleController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly catalogue: CatalogueRepository,
    private readonly views: ConsoleService,
  ) {}

  @Get(['', 'environments/:name', 'message-types/:name', 'apps/:name'])
  @PageFile('text/html')
  async page(): Promise<string> {
    return (await pageFile('index.html')).replaceAll('"/console/', `"${this.settings.server.contextPath}/console/`);
  }

  @Get('assets/main.js')
  @PageFile('text/javascript')
  script(): Promise<string> {
    return pageFile('main.js');
  }

  @Get('assets/main.css')
  @PageFile('text/css')
  styles(): Promise<string> {
    return pageFile('main.css');
  }

  @Get('assets/icon.svg')
  @PageFile('image/svg+xml')
  icon(): Promise<string> {
    return pageFile('icon.svg');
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

  @Get('data/message-types/:name')
  @Header('cache-control', 'no-store')
  messageType(@Input(typeRequest) input: InputOf<typeof typeRequest>): Promise<MessageTypeView> {
    return this.views.messageType(input);
  }

  @Get('data/apps/:name')
  @Header('cache-control', 'no-store')
  app(@Input(appRequest) input: InputOf<typeof appRequest>): Promise<AppView> {
    return this.views.app(input.name, input.environment);
  }
}
