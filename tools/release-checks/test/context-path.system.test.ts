import { has, LocalService, newDatabase, openBrowser, send } from '@waypost/testing';

const service = await LocalService.start('contract-service', {
  'datasource.url': await newDatabase(),
  'server.context-path': 'platform/contracts/',
  'messagecontract.users.read-users': [{ username: 'reader', password: 'secret' }],
});
const base = `${service.url}/platform/contracts`;
const headers = { authorization: `Basic ${btoa('reader:secret')}` };

test.each([
  ['/platform/contracts/api/contracts', 200],
  ['/api/contracts', 404],
  ['/platform/contractsapi/contracts', 404],
  ['/health/ready', 200],
  ['/metrics', 200],
  ['/platform/contracts/metrics', 404],
])('%s is %i', async (path, status) => {
  expect((await send(service.url + path, { headers })).status).toBe(status);
});

test('descriptions and presets name the prefix', async () => {
  expect((await send(`${base}/v3/api-docs/contracts`)).json.servers).toEqual([{ url: '/platform/contracts' }]);
  expect((await send(`${base}/api/presets/global.json`, { headers })).text).toContain(`${base}/api/`);
});

(has('the pages below a context path', 'chromium') ? test : test.skip)(
  'the pages ask for nothing outside it',
  async () => {
    const page = await (await openBrowser()).newPage({ extraHTTPHeaders: headers });
    const failed = [];
    page.on('response', (response) => response.status() >= 400 && failed.push(response.url()));
    await page.goto(`${base}/console/environments/PROD`);
    await page.getByRole('heading', { name: 'PROD' }).waitFor();
    expect(await page.locator('a.brand').getAttribute('href')).toBe('/platform/contracts/console');
    await page.goto(`${base}/swagger-ui.html`);
    await page.getByText('Get a Renovate preset').waitFor();
    expect(failed).toEqual([]);
  },
);
