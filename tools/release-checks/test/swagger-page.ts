const INVOICE = { name: 'invoice.xml', mimeType: 'application/xml', buffer: Buffer.from('<invoice/>') };

/** Swagger UI on one description, driven as its user would. */
export async function openSwaggerUi(browser, url, group) {
  const page = await browser.newPage();
  page.setDefaultTimeout(30_000);
  await page.goto(`${url}/swagger-ui.html?urls.primaryName=${group}`);
  // Laying out the documented answers, and animating, would be much of the browser's work.
  await page.addStyleTag({
    content:
      '.responses-table:not(.live-responses-table) { display: none } *, ::before { animation: none !important; transition: none !important }',
  });
  await page.locator('.opblock').first().waitFor();
  // Playwright's own click first scrolls and waits for several frames, which adds up over so many routes.
  const press = (locator) => locator.dispatchEvent('click');

  /** Each as its method and path. */
  const routes = await page
    .locator('.opblock-summary')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [row.querySelector('.opblock-summary-method').textContent, row.querySelector('[data-path]').dataset.path].join(
          ' ',
        ),
      ),
    );

  return {
    routes,

    async authorize(...values) {
      await press(page.locator('.auth-wrapper .authorize'));
      const logout = page.locator('.modal-ux button', { hasText: 'Logout' });
      await page.locator('.modal-ux .btn-done').waitFor();
      if (await logout.count()) await logout.click();
      for (const [at, value] of values.entries()) await page.locator('.modal-ux input').nth(at).fill(value);
      await page.locator('.modal-ux button.authorize').click();
      await press(page.locator('.modal-ux .btn-done'));
    },

    /** Sends what the page has filled in, with a file where it asks for one, and the values in `typed`. */
    async execute(route, typed = {}) {
      const block = page.locator('.opblock').nth(routes.indexOf(route));
      await press(block.locator('.opblock-summary-control'));
      await block.locator('.try-out__btn').waitFor();
      if ((await block.locator('.try-out__btn.cancel').count()) === 0) await press(block.locator('.try-out__btn'));
      await block.locator('.execute').waitFor();
      for (const [name, value] of Object.entries(typed)) {
        const field = block.getByPlaceholder(name, { exact: true });
        await field.fill(value);
        // The page takes a value only after a pause, or when its field is left.
        await field.blur();
      }
      const file = block.locator('input[type=file]');
      if (await file.count()) await file.setInputFiles(INVOICE);
      const [response] = await Promise.all([
        page.waitForResponse((answer) => new URL(answer.url()).pathname.match(/^\/(index-)?api\//)),
        press(block.locator('.execute')),
      ]).catch(async (error) => {
        throw new Error(`${route} was not sent: ${await block.locator('.errors-wrapper').allInnerTexts()}`, {
          cause: error,
        });
      });
      await block.locator('.live-responses-table').waitFor();
      const shown = (await block.locator('.live-responses-table .highlight-code code').allTextContents()).join('');
      await press(block.locator('.opblock-summary-control'));
      return { status: response.status(), headers: response.headers(), shown };
    },

    close: () => page.close(),
  };
}
