import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { Get, Req, Res } from '@nestjs/common';
import { sendText } from '@waypost/http';
import type { Request } from 'express';

const ASSETS = new Map([
  ['/assets/main.js', 'text/javascript'],
  ['/assets/main.css', 'text/css'],
  ['/assets/icon.svg', 'image/svg+xml'],
]);

interface Description {
  title: string;
  contextPath: string;
  /** The paths below `/console` that have a view. Any other gets the page too, which then says that it is 404. */
  views: RegExp;
  /** An origin that the page may call, beside its own. */
  calls?: string;
  /** Whether its script may start workers, as the writer of Excel files does to compress them. */
  hasWorkers?: boolean;
}

/** The base of a controller at `console`. It serves the page and its files, after the controller's own routes. */
export abstract class ConsoleFiles {
  constructor(private readonly description: Description) {}

  @Get(['', '*rest'])
  async file(@Req() request: Request, @Res() response: ServerResponse): Promise<void> {
    const { views, calls = '', hasWorkers } = this.description;
    const path = request.path.slice('/console'.length).replace(/\/$/, '');
    const type = ASSETS.get(path);
    response.setHeader('x-content-type-options', 'nosniff').setHeader('referrer-policy', 'no-referrer');
    response.setHeader(
      'content-security-policy',
      `default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; worker-src ${hasWorkers ? 'blob:' : "'none'"}; connect-src 'self' ${calls}`,
    );
    response.statusCode = type || views.test(path) ? 200 : 404;
    // The build puts the files beside the bundle that holds this one.
    const text = type
      ? await readFile(new URL(path.replace('/assets', 'console'), import.meta.url), 'utf8')
      : this.page();
    sendText(response, `${type ?? 'text/html'}; charset=utf-8`, text);
  }

  private page(): string {
    const { title, contextPath } = this.description;
    return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${title}</title>
    <link rel="icon" href="${contextPath}/console/assets/icon.svg" />
    <link rel="stylesheet" href="${contextPath}/console/assets/main.css" />
    <script type="module" src="${contextPath}/console/assets/main.js"></script>
  </head>
  <body><noscript>The console needs JavaScript. The command <code>waypost</code> does not.</noscript></body>
</html>`;
  }
}
