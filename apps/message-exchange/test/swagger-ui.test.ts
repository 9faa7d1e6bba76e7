import { randomUUID } from 'node:crypto';
import { has, openBrowser } from '@waypost/testing';
import { gateway, partnerOf, startExchange, UPLOAD } from './exchange.js';

(has('Swagger UI', 'chromium') ? test : test.skip).each(['/swagger-ui.html', '/swagger-ui.html/'])(
  '%s lists the groups, loads nothing from outside, and uploads a file',
  async (path) => {
    const exchange = await startExchange();
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    const page = await (await openBrowser()).newPage();
    const origins = new Set();
    page.on('request', (request) => request.url().startsWith('http') && origins.add(new URL(request.url()).origin));
    await page.goto(`${exchange.url}${path}`);

    await page.getByRole('button', { name: 'Authorize' }).first().click();
    expect(await page.locator('.topbar option').allTextContents()).toEqual([
      'partner-v4',
      'partner-v3',
      'internal-v3',
      'partner-v4-tracking',
      'internal-v3-tracking',
      'partner',
    ]);
    const token = gateway.bearer({ bproles: { [partner.bpId]: [UPLOAD] } }).slice('Bearer '.length);
    await page.locator('.modal-ux input').fill(token);
    await page.locator('.modal-ux button.authorize').click();
    await page.locator('.modal-ux .btn-done').click();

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
