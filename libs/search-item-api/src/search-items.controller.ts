import { STATUS_CODES } from 'node:http';
import { Controller, Get, Inject, Logger, Req, Res } from '@nestjs/common';
import type { SearchItemContainer } from '@waypost/search-item-model';
import { checkContainer } from './checked-item.js';
import { SearchItemsException } from './exceptions.js';
import { OPTIONS, PROVIDER, type SearchItemsSettings } from './options.js';
import { readRequest } from './request.js';
import type { SearchItemRequest, SearchItemsProvider } from './search-items.provider.js';

interface HttpRequest {
  url: string;
  user?: { userroles?: unknown };
}

interface HttpResponse {
  status(code: number): this;
  header(name: string, value: string): this;
  getHeader(name: string): unknown;
  send(body: Uint8Array): unknown;
}

/** It writes its own answers, so that the application's interceptors and filters cannot change what the index gets. */
@Controller('index-api/searchitems')
export class SearchItemsController {
  private readonly logger = new Logger(SearchItemsController.name);

  constructor(
    @Inject(OPTIONS) private readonly options: SearchItemsSettings,
    @Inject(PROVIDER) private readonly provider: SearchItemsProvider,
  ) {}

  @Get()
  async findSearchItem(@Req() httpRequest: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    try {
      this.authorize(httpRequest);
      const request = readRequest(httpRequest.url, this.options.maxValueBytes ?? 1024);
      const container = await this.find(request);
      const body = Buffer.from(JSON.stringify(container.searchItem));
      this.provider.beforeSending?.(response, body.length);
      sendItem(response, request, container, body);
    } catch (error) {
      if (!(error instanceof SearchItemsException)) throw error;
      sendProblem(response, error);
    }
  }

  private authorize(request: HttpRequest): void {
    const roles: unknown = this.options.rolesOf
      ? this.options.rolesOf(request)
      : request.user && (request.user.userroles ?? []);
    if (!roles) throw new SearchItemsException(401, 'UNAUTHORIZED', 'The request has no authenticated caller.');
    const role = `${this.options.systemName}_@searchitem_#read`;
    if (!Array.isArray(roles) || !(roles.includes(role) || roles.includes('searchitem:read'))) {
      throw new SearchItemsException(403, 'FORBIDDEN', `The caller lacks the role ${role}.`);
    }
  }

  private async find(request: SearchItemRequest): Promise<SearchItemContainer> {
    const found = await this.provider.findSearchItem(request);
    if (!found)
      throw new SearchItemsException(
        404,
        'SEARCH_ITEM_NOT_FOUND',
        'There is no item for this origin_id, or none at this origin_version.',
      );
    const checked = checkContainer(found, request);
    if (typeof checked !== 'string') return checked;
    const detail = `The provider gave a wrong item: ${checked}.`;
    this.logger.error(`${detail} It was asked for ${JSON.stringify(request)}.`);
    throw new SearchItemsException(500, 'SEARCH_ITEM_MISMATCH', detail);
  }
}

function sendItem(
  response: HttpResponse,
  request: SearchItemRequest,
  container: SearchItemContainer,
  body: Buffer,
): void {
  if (request.indexMajorVersion !== undefined)
    response.header('index-type', Buffer.from(request.indexType).toString('latin1'));
  response
    .header('index-major-version', String(container.indexMajorVersion))
    .header('index-minor-version', String(container.indexMinorVersion))
    .header('cache-control', 'no-store')
    .header('content-type', 'application/json')
    .send(body);
}

function sendProblem(response: HttpResponse, { status, code, message }: SearchItemsException): void {
  const requestId = response.getHeader('x-request-id');
  if (status === 401) response.header('www-authenticate', 'Bearer');
  const problem = { type: 'about:blank', title: STATUS_CODES[status], status, code, detail: message, requestId };
  response
    .status(status)
    .header('content-type', 'application/problem+json')
    .send(Buffer.from(JSON.stringify(problem)));
}
