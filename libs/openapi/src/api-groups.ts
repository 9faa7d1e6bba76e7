import type { ServerResponse } from 'node:http';
import type { INestApplication, Type } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { sendText } from '@waypost/http';
import { problemDocument } from '@waypost/problems';
import { jsonSchemaOf } from './api-responses.js';

export interface ApiGroup {
  name: string;
  title: string;
  description: string;
  version: string;
  authentication: 'bearer' | 'basic';
  /** The modules whose controllers make up the group. */
  modules: Type[];
  /** Adds what depends on the settings. */
  complete?: (document: OpenAPIObject) => void;
}

const PAGE_POLICY =
  "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** Serves each group's description at `/v3/api-docs/{group}`, and Swagger UI, from local files, for all of them. */
export function serveApiGroups(app: INestApplication, groups: ApiGroup[]): void {
  const urls = groups.map((group) => {
    const url = `/v3/api-docs/${group.name}`;
    let json: string | undefined;
    app.getHttpAdapter().get(url, (_: unknown, response: ServerResponse) => {
      sendText(response, 'application/json', (json ??= JSON.stringify(describe(app, group))));
    });
    return { name: group.name, url };
  });
  app.use('/swagger-ui.html', (_: unknown, response: ServerResponse, next: () => void) => {
    response.setHeader('content-security-policy', PAGE_POLICY);
    next();
  });
  const placeholder = { ...new DocumentBuilder().build(), paths: {} };
  SwaggerModule.setup('swagger-ui.html', app, placeholder, {
    raw: false,
    explorer: true,
    customSiteTitle: 'Waypost',
    swaggerOptions: { urls, spec: null, validatorUrl: null },
  });
}

function describe(app: INestApplication, group: ApiGroup): OpenAPIObject {
  const builder = new DocumentBuilder()
    .setTitle(group.title)
    .setDescription(group.description)
    .setVersion(group.version);
  const base = (group.authentication === 'bearer' ? builder.addBearerAuth() : builder.addBasicAuth()).build();
  const document = SwaggerModule.createDocument(app, base, {
    include: group.modules,
    operationIdFactory: (_, method) => method,
  });
  document.components = {
    ...document.components,
    schemas: { ...document.components?.schemas, Problem: jsonSchemaOf(problemDocument) },
  };
  group.complete?.(document);
  return document;
}
