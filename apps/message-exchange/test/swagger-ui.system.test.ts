import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { has, openBrowser, textsOf } from '@waypost/testing';
import { gateway, partnerOf, POLL, startExchange, UPLOAD } from './exchange.js';

const exchange = await startExchange({ '.api.media-types': ['application/xml', 'application/json', 'text/csv'] });
const browser = has('Swagger UI', 'chromium') && (await openBrowser());
const inBrowser = browser ? test : test.skip;

async function authorize(page, pasted) {
  await page.getByRole('button', { name: 'Authorize' }).first().click();
  await page.locator('.modal-ux input').fill(pasted);
  await page.locator('.modal-ux button.authorize').click();
  await page.locator('.modal-ux .btn-done').click();
}

inBrowser.each(['/swagger-ui.html', '/swagger-ui.html/'])(
  '%s lists the groups, loads nothing from outside, and uploads a file',
  async (path) => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    const page = await browser.newPage();
    const origins = new Set();
    page.on('request', (request) => request.url().startsWith('http') && origins.add(new URL(request.url()).origin));
    await page.goto(`${exchange.url}${path}`);

    await authorize(page, gateway.bearer({ bproles: { [partner.bpId]: [UPLOAD] } }).slice('Bearer '.length));
    expect(await page.locator('.topbar option').allTextContents()).toEqual([
      'partner',
      'internal',
      'partner-v4',
      'partner-v3',
      'internal-v3',
      'partner-v4-tracking',
      'partner-v4-uploads',
      'internal-v3-tracking',
    ]);

    await page.getByText('Upload a message').click();
    await page.getByRole('button', { name: 'Try it out' }).click();
    for (const [name, value] of Object.entries({ messageId: id, 'bp-id': partner.bpId, 'message-type': 'invoice' })) {
      await page.getByPlaceholder(name, { exact: true }).fill(value);
    }
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'invoice.xml', mimeType: 'text/xml', buffer: Buffer.from('<invoice/>') });
    await page.getByRole('button', { name: 'Execute' }).click();

    expect(await page.locator('.live-responses-table tbody .response-col_status').textContent()).toBe('201');
    expect([(await partner.collect(id)).text, [...origins]]).toEqual(['<invoice/>', [exchange.url]]);
  },
);

inBrowser('with a token that is pasted with its scheme, a download saves the very bytes', async () => {
  const partner = partnerOf(exchange);
  const page = await browser.newPage();
  await page.goto(`${exchange.url}/swagger-ui.html`);
  await authorize(page, `${gateway.bearer({ bproles: { [partner.bpId]: [POLL] } })} `);
  await page.getByText('Download a message', { exact: true }).click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  for (const status of [401, 404, 503]) {
    const example = await page.locator(`.responses-table tr[data-code="${status}"] .example`).innerText();
    expect(JSON.parse(example)).toMatchObject({ status, code: expect.stringMatching(/^[A-Z_]+$/) });
  }
  await page.getByPlaceholder('bp-id', { exact: true }).fill(partner.bpId);
  for (const [type, bytes] of [
    ['application/xml', Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>Müller</a>', 'latin1')],
    ['application/xml', Buffer.from('\ufeff<a>Müller</a>', 'utf16le')],
    ['application/xml', Buffer.from('\ufeff<a>Müller</a>')],
    ['application/json', Buffer.from('\ufeff{ "n": 1.0 }')],
    ['text/csv', Buffer.from('Müller;1\r\n', 'latin1')],
  ]) {
    const id = randomUUID();
    await partner.publish(id, bytes, { headers: { 'content-type': type } });
    await page.getByPlaceholder('messageId', { exact: true }).fill(id);
    await page.locator('.response-control-media-type--accept-controller select').selectOption(type);
    await page.getByRole('button', { name: 'Execute' }).click();
    const [download] = await Promise.all([page.waitForEvent('download'), page.locator(`a[download^="${id}"]`).click()]);
    expect(readFileSync(await download.path())).toEqual(bytes);
  }
});

inBrowser('it opens on a description that has receipts and statuses', async () => {
  const page = await browser.newPage();
  await page.goto(`${exchange.url}/swagger-ui.html`);
  expect(await textsOf(page.locator('.opblock-summary-description'))).toEqual(
    expect.arrayContaining([
      'Upload a message',
      'Acknowledge or reject a message',
      'Get the status of one of your uploads',
    ]),
  );
});

inBrowser("the token outlasts a change of description, and stays out of the browser's storage", async () => {
  const token = gateway.bearer({ bproles: { acme: [POLL] } }).slice('Bearer '.length);
  const page = await browser.newPage();
  await page.goto(`${exchange.url}/swagger-ui.html`);
  await authorize(page, token);
  await page.locator('.topbar select').selectOption({ label: 'partner-v3' });
  await page.getByRole('heading', { name: 'Partner API (deprecated)' }).waitFor();
  await page.locator('#operations-Messages-poll .opblock-summary-control').click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('button', { name: 'Execute' }).click();
  expect(await page.locator('.live-responses-table tbody .response-col_status').textContent()).toBe('200');
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage, document.cookie])')).not.toContain(token);
});
