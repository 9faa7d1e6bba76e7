import { readFileSync, writeFileSync } from 'node:fs';
import { startStack } from '@waypost/local-stack';
import { send } from '@waypost/testing';
import { parse } from 'yaml';
import { SERVICES } from './settings-check.js';

const stack = await startStack();

const GROUPS = [
  ['partner-v4', 'exchange'],
  ['partner-v3', 'exchange'],
  ['internal-v3', 'exchange'],
  ['partner-v4-tracking', 'exchange'],
  ['internal-v3-tracking', 'exchange'],
  ['partner-v4-uploads', 'exchange'],
  ['partner', 'exchange'],
  ['internal', 'exchange'],
  ['contracts', 'contracts'],
  ['search-items', 'searchItems'],
];

test.each(GROUPS)(
  'the API %s is as its committed description says; UPDATE_OPENAPI=1 rewrites that',
  async (group, service) => {
    const [{ json }, file] = [await send(`${stack[service].url}/v3/api-docs/${group}`), `docs/openapi/${group}.json`];
    if (process.env.UPDATE_OPENAPI && !process.env.CI) writeFileSync(file, `${JSON.stringify(json, null, 2)}\n`);
    expect(json).toEqual(JSON.parse(readFileSync(file, 'utf8')));
  },
);

test.each(GROUPS)(
  'in the API %s, each JSON body and each required parameter has an example',
  async (group, service) => {
    const { json } = await send(`${stack[service].url}/v3/api-docs/${group}`);
    const lacking = Object.values(json.paths)
      .flatMap(Object.values)
      .flatMap(({ operationId, parameters = [], requestBody }) => {
        const body = requestBody?.content['application/json'];
        return [...parameters.filter(({ required }) => required), ...(body ? [{ ...body, name: operationId }] : [])];
      })
      // Only the services can make up these two.
      .filter(({ name, example }) => example === undefined && name !== 'uploadId' && name !== 'name');
    expect(lacking.map(({ name }) => name)).toEqual([]);
  },
);

test.each(['connect-as-a-partner', 'reference/partner-api'])(
  "%s.md sends partners to their description at an address that the gateway's manifests expose",
  async (page) => {
    const [, path] = /`(\S+\/openapi\.json)`/.exec(readFileSync(`docs/exchange/${page}.md`, 'utf8'));
    const [ingress, route] = ['base/message-exchange/ingress', 'components/gateway-api/http-route'].map(
      (file) => parse(readFileSync(`k8s/${file}.yaml`, 'utf8')).spec.rules[0],
    );
    for (const prefix of [ingress.http.paths[0].path, route.matches[0].path.value])
      expect(path.slice(0, prefix.length + 1)).toBe(`${prefix}/`);
    expect((await send(stack.exchange.url + path)).json).toEqual(
      JSON.parse(readFileSync('docs/openapi/partner.json', 'utf8')),
    );
  },
);

test.each(['.', ...SERVICES.map((service) => `dist/apps/${service}`)])(
  "the package in %s turns off Swagger UI's install-time analytics",
  (folder) => {
    expect(JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')).scarfSettings).toEqual({ enabled: false });
  },
);
