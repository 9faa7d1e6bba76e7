import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { Controller, Get, Header, Res } from '@nestjs/common';
import { RequireAccess } from '@waypost/auth';
import { Input, RequestShape, sendText, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { environment, name } from '../names.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { ConsoleService } from './console.service.js';
import type { AppView, EnvironmentView, MessageTypeView, Overview } from './views.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const TYPES = {
  'index.html': 'text/html',
  'main.js': 'text/javascript',
  'main.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};

const assetRequest = new RequestShape({
  path: { file: z.enum(['main.js', 'main.css', 'icon.svg'], 'names no asset') },
});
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
    private readonly catalogue: CatalogueRepository,
    private readonly views: ConsoleService,
  ) {}

  @Get(['', 'environments/:name', 'message-types/:name', 'apps/:name'])
  page(@Res() response: ServerResponse): Promise<void> {
    return sendFile(response, 'index.html');
  }

  @Get('assets/:file')
  asset(@Input(assetRequest) { file }: InputOf<typeof assetRequest>, @Res() response: ServerResponse): Promise<void> {
    return sendFile(response, file);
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

/** The build puts the page's files beside the bundle that holds this one. */
async function sendFile(response: ServerResponse, file: keyof typeof TYPES): Promise<void> {
  const content = await readFile(new URL(`console/${file}`, import.meta.url), 'utf8');
  response.setHeader('content-security-policy', POLICY).setHeader('x-content-type-options', 'nosniff');
  sendText(response, `${TYPES[file]}; charset=utf-8`, content);
}
