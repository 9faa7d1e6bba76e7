import { eventFiles, eventually, faultsOf, has, openBrowser, overflowsOf, send, textsOf } from '@waypost/testing';
import { basic, FIELDS, FOLDER, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();
const LONG = 'org.example.logistics.warehouse.inbound.shipment-notifications';
const topicOf = (n) => `${LONG}.region-${n}.v1`;

(has('the console at scale', 'chromium') ? describe : describe.skip)('with 150 apps and 300 topics', () => {
  let page, faults, registry;
  const open = (path) => page.goto(`${service.url}/console${path}`);
  const rowsOf = (name) => textsOf(page.getByRole('region', { name, exact: true }).locator('tbody tr'));
  const boxes = async (kind) => (
    await page.locator('.diagram').waitFor(),
    page.locator(`.diagram a.${kind}`).evaluateAll((all) => all.map((box) => box.ariaLabel))
  );
  const expectToFit = async (name) => expect(await overflowsOf(page, name)).toEqual([]);
  /** Whether the element is what a click in the middle of each of its edges would hit. */
  const isUncovered = (locator) =>
    locator.evaluate((element) => {
      const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
      const points = [
        [left + 2, top + height / 2],
        [right - 2, top + height / 2],
        [left + width / 2, top + 2],
        [left + width / 2, bottom - 2],
      ];
      return points.every(([x, y]) => element.contains(element.ownerDocument.elementFromPoint(x, y)));
    });

  beforeAll(async () => {
    const wide = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`1.${n}.0`, n % 7 ? 'int a;' : 'long a;']));
    registry = newRegistry({ ...eventFiles(TYPE, FIELDS), ...eventFiles('WideEvent', wide) });
    const { deploy, contract } = landscapeOn(service, registry, 'PROD');
    const commitHash = registry.git('rev-parse', 'HEAD');
    const on = (topic, role, version = '1.0.0', more = {}) => contract(role, version, { topic, commitHash, ...more });
    for (let app = 0; app < 150; app++) {
      const shared =
        app === 0 ? on('zz-shared', 'PRODUCER') : on('zz-shared', 'CONSUMER', app > 39 ? '4.0.0' : '1.9.0');
      const own = [0, 150].flatMap((first) => [
        on(topicOf(first + app), 'PRODUCER'),
        on(topicOf(first + ((app + 1) % 150)), 'CONSUMER'),
      ]);
      const versioned =
        app < 20
          ? [on('wide', app % 2 ? 'CONSUMER' : 'PRODUCER', `1.${1 + (app % 6)}.0`, { messageType: 'WideEvent' })]
          : [];
      await deploy(`app-${app}`, [shared, ...own, ...versioned], '1.0');
    }
    await deploy('never-uploaded', undefined, '7');
    await landscapeOn(service, registry, 'CALM').withPair();
    const httpCredentials = { username: 'reader', password: 'reader-password' };
    page = await (await openBrowser()).newPage({ httpCredentials, viewport: { width: 1280, height: 800 } });
    faults = faultsOf(page, service.url);
  }, 300_000);
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  test('the incompatible topic is drawn first, and every name is whole and inside its box and the page', async () => {
    await open('/environments/PROD');
    await page.locator('.diagram').waitFor();
    const drawn = await page.locator('.diagram a').evaluateAll((all) =>
      all.map((link) => {
        const [box, card] = [link.querySelector('rect'), link.closest('.card')].map((one) =>
          one.getBoundingClientRect(),
        );
        const lines = [...link.querySelectorAll('text')].map((line) => line.getBoundingClientRect());
        const fits = box.left >= card.left && box.right <= card.right && lines.every(({ width }) => width < box.width);
        const name = [...link.querySelectorAll('.name')].map((line) => line.textContent).join('');
        return { name, fits, top: box.top, isTopic: link.matches('.topic') };
      }),
    );
    const topics = drawn.filter(({ isTopic }) => isTopic).sort((one, other) => one.top - other.top);
    expect(topics.slice(0, 3).map(({ name }) => name)).toEqual(['zz-shared', topicOf(0), topicOf(1)]);
    expect(drawn.filter(({ fits }) => !fits)).toEqual([]);
    await expectToFit('scale-environment');
  });

  test('on a phone the problems are on the first screen', async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open('/environments/PROD');
    expect((await page.getByRole('heading', { name: 'Problems' }).boundingBox()).y).toBeLessThan(700);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  test('an app in a crowd is drawn with its five topics, and the crowd is collapsed', async () => {
    await open('/environments/PROD?app=app-20');
    expect((await boxes('topic')).map((title) => title.split(',')[0])).toEqual(
      ['zz-shared', ...[20, 21, 170, 171].map(topicOf)].map((name) => `Topic ${name}`),
    );
    expect(await boxes('crowd')).toEqual(['146 more consumers, ✕ 108 incompatible']);
    expect(
      await isUncovered(page.getByRole('link', { name: 'app-20 1.0, consumer' }).locator('rect').locator('..')),
    ).toBe(true);
    await expectToFit('scale-focus');
    await page.locator('.diagram .crowd').click();
    expect(await rowsOf('Consumers')).toHaveLength(149);
  });

  test('a filter for the last of 110 broken consumers shows its problem alone', async () => {
    await open('/environments/PROD');
    expect(await textsOf(page.getByRole('heading', { name: 'Problems' }))).toEqual(['Problems 1']);
    await page.getByRole('searchbox', { name: 'Filter' }).fill('app-149');
    expect(await rowsOf('Problems')).toEqual([
      expect.stringContaining('zz-shared OrderEvent 4.0.0, read by app-149, does'),
    ]);
    expect(await boxes('app')).toContain('app-149 1.0, consumer');
  });

  test('"Problems only" with no problems says that there are none', async () => {
    await open('/environments/CALM');
    await page.getByLabel('Problems only').check();
    expect(await textsOf(page.locator('.notice'))).toEqual(['There are no problems here.']);
  });

  test('an app that never uploaded has unknown contracts, is listed in its environment, and has a warning', async () => {
    for (const view of ['/environments/PROD', '/versions/PROD', `/message-types/${TYPE}`]) {
      await open(view);
      await page.locator('.notice', { hasText: 'unknown' }).getByRole('link', { name: 'never-uploaded' }).click();
      await page.waitForURL(/apps/);
    }
    expect(await textsOf(page.locator('.notice'))).toEqual([
      expect.stringContaining('so they are unknown'),
      expect.stringMatching(/Warning UNKNOWN_APP/),
    ]);
  });

  test('the gate can be asked about an app that is not deployed yet', async () => {
    await service.upload('newcomer', '0.1', []);
    await open('/apps/newcomer');
    await page.getByLabel('App version').fill('0.1');
    await page.keyboard.press('Enter');
    await page.waitForURL(/environment=PROD&version=0\.1/);
    expect(await textsOf(page.locator('.answer .badge'))).toEqual([expect.stringContaining('Yes')]);
  });

  test("an app's page asks the gate about another version, and shows its history", async () => {
    const { contract } = landscapeOn(service, registry);
    await service.upload('app-0', '2.0', [contract('CONSUMER')]);
    await open('/apps/app-0');
    await page.getByLabel('App version').fill('2.0');
    await page.keyboard.press('Enter');
    await page.waitForURL(/version=2\.0/);
    expect((await textsOf(page.getByRole('region', { name: 'The gate' })))[0]).toMatch(
      /Yes, with warnings .* LAST_PRODUCER_REMOVED/,
    );
    expect((await rowsOf('History')).map((row) => row.split('UTC ')[1])).toEqual([
      'Uploaded app-0 2.0 writer',
      'Deployed app-0 1.0 PROD writer',
      'Uploaded app-0 1.0 writer',
    ]);
    await expectToFit('scale-app');
  });

  test('the history is filtered and paged in its address', async () => {
    await open('/history');
    await page.getByLabel('Environment').selectOption('PROD');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.waitForURL(/environment=PROD/);
    await page.getByRole('link', { name: 'Older' }).click();
    await page.waitForURL(/environment=PROD&after=/);
    const rows = await rowsOf('History');
    expect([rows.length, rows[0]]).toEqual([50, expect.stringContaining('Deployed app-100 1.0 PROD')]);
    await expectToFit('scale-history');
  });

  test('who lags behind is listed by type and version', async () => {
    await open('/versions');
    expect((await rowsOf('Apps that lag behind')).slice(0, 2)).toEqual([
      expect.stringMatching(/^OrderEvent 1\.0\.0 → 4\.0\.0 app-0, .* 142 more$/),
      expect.stringMatching(/^OrderEvent 1\.9\.0 → 4\.0\.0 app-1, .* 31 more$/),
    ]);
    await expectToFit('scale-versions');
  });

  test.each([1280, 390])('at %i px, a large matrix keeps the chosen and the focused cell in view', async (width) => {
    await page.setViewportSize({ width, height: 800 });
    await open('/message-types/WideEvent?reader=1.25.0&writer=1.28.0');
    const focused = page.locator('.matrix a:focus');
    expect([await focused.getAttribute('aria-label'), await isUncovered(focused)]).toEqual([
      '1.25.0 cannot read 1.28.0',
      true,
    ]);
    expect(await isUncovered(page.getByRole('heading', { name: 'A reader on 1.25.0' }))).toBe(true);
    for (const key of ['ArrowUp', 'ArrowLeft']) for (let times = 0; times < 16; times++) await page.keyboard.press(key);
    expect([await focused.getAttribute('aria-label'), await isUncovered(focused)]).toEqual([
      '1.9.0 reads 1.12.0',
      true,
    ]);
    await expectToFit('scale-matrix');
  });

  test('Back restores the scroll position and the focus, and another environment keeps the cell', async () => {
    await open('/message-types/WideEvent');
    const cell = page.getByRole('link', { name: '1.27.0 reads 1.26.0' });
    await cell.focus();
    await page.evaluate('scrollTo(0, 150)');
    const place = () =>
      page.evaluate(
        `JSON.stringify([scrollY, document.querySelector('.scrolling')?.scrollTop, document.activeElement.ariaLabel])`,
      );
    const before = await place();
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'A reader on 1.27.0' }).waitFor();
    await page.locator('.tabs').getByRole('link', { name: 'CALM' }).click();
    await page.waitForURL(/environment=CALM&reader=1\.27\.0&writer=1\.26\.0$/);
    await page.goBack();
    await page.goBack();
    await eventually('the place is as before', async () => (await place()) === before, 20);
    expect(JSON.parse(before)).toEqual([150, expect.any(Number), '1.27.0 reads 1.26.0']);
  });

  test('the bare address leads to the console, a section has a list, and an unknown path has a page', async () => {
    await page.goto(service.url);
    expect(await textsOf(page.locator('h1'))).toEqual(['Who reads and writes what']);
    await expectToFit('scale-home');
    await open('/apps');
    expect(await textsOf(page.locator('h2'))).toEqual(['Apps 154']);
    expect([(await open('/nothing')).status(), await textsOf(page.locator('h1'))]).toEqual([
      404,
      ['There is no such page'],
    ]);
    expect(
      (await send(`${service.url}/console/assets/other.js`, { headers: { authorization: basic('reader') } })).status,
    ).toBe(404);
  });

  test('a deployed schema that is edited in the registry is judged as deployed everywhere, and its keys are shown', async () => {
    const versions = [
      { version: '1.0.0', valueSchema: '1.0.0.avdl', keySchema: 'key.avdl' },
      { version: '4.0.0', valueSchema: '4.0.0.avdl' },
    ];
    const own = newRegistry({
      ...eventFiles(TYPE, FIELDS),
      [`${FOLDER}/${TYPE}.json`]: JSON.stringify({ eventName: TYPE, definingSystem: 'SHOP', versions }),
      [`${FOLDER}/key.avdl`]: '@namespace("shop") protocol P { record OrderKey { string id; } }',
    });
    const { deploy, contract } = landscapeOn(service, own, 'EDITED');
    await deploy('maker', [contract('PRODUCER')]);
    await deploy('taker', [contract('CONSUMER', '4.0.0')]);
    await open(`/message-types/${TYPE}?environment=EDITED`);
    expect(await rowsOf('Keys')).toEqual([
      '1.0.0 shop.OrderKey { string id }',
      '4.0.0 None, so its key is not compared',
    ]);
    expect(await page.locator('.notice').count()).toBe(0);

    own.commit({ [`${FOLDER}/4.0.0.avdl`]: eventFiles(TYPE, { '4.0.0': FIELDS['1.0.0'] })[`${FOLDER}/4.0.0.avdl`] });
    await open('/environments/EDITED');
    await page.getByRole('link', { name: 'id', exact: true }).click();
    expect(await textsOf(page.locator('.notice'))).toEqual([
      expect.stringContaining('The registry differs from what is deployed: 4.0.0 changed'),
      expect.stringContaining("the registry's are compatible"),
    ]);
    expect(await page.locator('.matrix [aria-current=true]').getAttribute('aria-label')).toBe(
      '4.0.0 cannot read 1.0.0, in use',
    );
    expect(await rowsOf('Differing fields')).toEqual([expect.stringMatching(/^id TYPE_MISMATCH/)]);
    await expectToFit('edited');
  });
});
