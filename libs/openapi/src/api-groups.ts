import type { ServerResponse } from 'node:http';
import type { INestApplication, Type } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { jsonSchemaOf, sendText } from '@waypost/http';
import { Problem, problemDocument, type Catalogue } from '@waypost/problems';
import { PROBLEM_CODES } from './api-responses.js';
import { addExamples, type DescribedOperation, type Examples } from './examples.js';
import { portablePattern } from './portable-pattern.js';
import { keepAuthorization, requestInterceptor } from './swagger-ui.patch.js';

/** Swagger UI gets descriptions of its own, since it and the generators of clients cannot all be told the same way. */
export type Reader = 'generator' | 'page';

export interface ApiGroup<Code extends string = string> {
  name: string;
  title: string;
  description: string;
  version: string;
  authentication: 'bearer' | 'basic';
  /** The modules whose controllers make up the group. */
  modules: Type[];
  /** The codes that any of its routes can answer with. */
  problems: Code[];
  examples: (reader: Reader) => Examples;
  /** A second path of its description, for readers who cannot reach `/v3/api-docs`. */
  alsoAt?: string;
  /** Adds what depends on the settings, or on who reads it. */
  complete?: (document: OpenAPIObject, reader: Reader) => void;
}

type Operation = DescribedOperation & { [PROBLEM_CODES]?: string[] };

const PAGE_POLICY =
  "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** Serves each group's description at `/v3/api-docs/{group}`, and Swagger UI from local files. It opens on the first. */
export function serveApiGroups(
  app: INestApplication,
  groups: ApiGroup[],
  catalogue: Catalogue,
  contextPath: string,
): void {
  const servers = contextPath ? [{ url: contextPath }] : [];
  const serve = (group: ApiGroup, reader: Reader, path: string): string => {
    let json: string | undefined;
    app.getHttpAdapter().get(path, (_: unknown, response: ServerResponse) => {
      json ??= JSON.stringify({ ...describe(app, group, catalogue, reader), servers }, withPortablePatterns);
      sendText(response, 'application/json', json);
    });
    return contextPath + path;
  };
  const urls = groups.map((group) => {
    serve(group, 'generator', `/v3/api-docs/${group.name}`);
    if (group.alsoAt) serve(group, 'generator', group.alsoAt);
    return { name: group.name, url: serve(group, 'page', `/v3/api-docs/${group.name}/swagger-ui`) };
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
    swaggerOptions: { urls, spec: null, validatorUrl: null, requestInterceptor, plugins: [keepAuthorization] },
  });
}

function withPortablePatterns(key: string, value: unknown): unknown {
  return key === 'pattern' && typeof value === 'string' ? portablePattern(value) : value;
}

function describe(app: INestApplication, group: ApiGroup, catalogue: Catalogue, reader: Reader): OpenAPIObject {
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
    schemas: { ...document.components?.schemas, Problem: jsonSchemaOf(problemDocument) as object },
  };
  group.complete?.(document, reader);
  const examples = group.examples(reader);
  for (const operation of Object.values(document.paths).flatMap((path) => Object.values(path) as Operation[])) {
    addExamples(operation, examples);
    describeProblems(operation, [...group.problems, ...(operation[PROBLEM_CODES] ?? [])], catalogue, reader);
  }
  return document;
}

function describeProblems(operation: Operation, codes: string[], catalogue: Catalogue, reader: Reader): void {
  const schema = { $ref: '#/components/schemas/Problem' };
  const entries = Object.entries(catalogue).filter(([code]) => codes.includes(code));
  for (const [name, [status, detail]] of entries) {
    const example = reader === 'page' ? new Problem(status, name, detail).toDocument() : undefined;
    const content = { 'application/problem+json': { schema, example } };
    const lines = entries.flatMap(([code, [own, meaning]]) => (own === status ? [`\`${code}\`: ${meaning}`] : []));
    operation.responses[status] = { description: lines.join('\n\n'), content };
  }
  operation[PROBLEM_CODES] = entries.map(([code]) => code);
}
