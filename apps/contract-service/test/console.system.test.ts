import { renameSync } from 'node:fs';
import { faultsOf, has, openBrowser, overflowsOf, send, sql, textsOf } from '@waypost/testing';
import { basic, landscapeOn, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();
const MARKUP = '<img src=x onerror=alert(1)>/ü';

test.each([
  '',
  '/apps/a',
  '/assets/main.js',
  '/data/overview',
  '/data/environments/a',
  '/data/apps/a',
  '/data/message-types/a',
  '/data/message-types/a/migration',
  '/data/history',
])('/console%s needs a user', async (path) => expect((await send(`${service.url}/console${path}`)).status).toBe(401));

test('the page allows nothing but its own files', async () => {
  const policy = (await send(`${service.url}/console`, { headers: { authorization: basic('reader') } })).headers[
    'content-security-policy'
  ];
  expect([policy.startsWith("default-src 'none'"), /unsafe|\*|https?:/.test(policy)]).toEqual([true, false]);
});

(has('the console', 'chromium') ? describe : describe.skip)('in a browser', () => {
  let page, faults, prod;
  const open = (path) => page.goto(`${service.url}/console${path}`);
  const boxes = async (kind) => (
    await page.locator('.diagram').waitFor(),
    page.locator(`.diagram a.${kind}`).evaluateAll((all) => all.map((box) => box.ariaLabel).sort())
  );

  const expectToFit = async (name) => expect(await overflowsOf(page, name)).toEqual([]);

  beforeAll(async () => {
    page = await (
      await openBrowser()
    ).newPage({ httpCredentials: { username: 'reader', password: 'reader-password' } });
    faults = faultsOf(page, service.url);
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  test('before any upload it says how to begin', async () => {
    await open('');
    expect(await textsOf(page.locator('.notice'))).toEqual([expect.stringContaining('waypost contracts upload')]);
  });

  describe('with a small landscape', () => {
    beforeAll(async () => {
      prod = landscapeOn(service, undefined, 'PROD');
      const { deploy, contract, registry } = prod;
      await deploy('shop', [contract('PRODUCER'), contract('PRODUCER', '1.0.0', { topic: 'returns' })], '4.2');
      await deploy('billing', [contract('CONSUMER')], '2.7');
      await deploy('refunds', [contract('CONSUMER', '3.0.0', { topic: 'returns' })], '1.0');
      await deploy(MARKUP, [contract('CONSUMER', '1.0.0', { topic: 'markup' })], '0.1');
      // An earlier release stored any text as a topic.
      await sql(service.databaseUrl, `UPDATE contract SET topic = '${MARKUP}' WHERE topic = 'markup'`);
      await landscapeOn(service, registry, 'TEST').deploy('shop', undefined, '4.3');
    });

    test('the environment shows its links, tells what stands out, and focuses by keyboard', async () => {
      await open('/environments/prod');
      expect(await boxes('topic')).toEqual([
        `Topic ${MARKUP}, ${TYPE}, ? no producer`,
        `Topic orders, ${TYPE}`,
        `Topic returns, ${TYPE}, ✕ incompatible`,
      ]);
      expect(await textsOf(page.getByRole('region', { name: 'Problems' }).locator('tbody tr'))).toEqual([
        `✕ Incompatible returns ${TYPE} 3.0.0, read by refunds, does not fit ${TYPE} 1.0.0, written by shop, at currency.`,
        `? No producer ${MARKUP} ${TYPE} is read by ${MARKUP}, and nothing here writes it.`,
      ]);
      await expectToFit('environment');
      await page.getByRole('link', { name: 'billing 2.7, consumer' }).focus();
      await page.keyboard.press('Enter');
      await page.waitForURL(/\?app=billing$/);
      expect(await boxes('app')).toEqual(['billing 2.7, consumer', 'shop 4.2, producer']);
    });

    test('a narrow screen gets the topics one below the other, in place of the diagram', async () => {
      await page.setViewportSize({ width: 390, height: 800 });
      await open('/environments/prod');
      const [first] = await textsOf(page.getByRole('list', { name: 'Producers, topics' }).getByRole('listitem'));
      expect([first, await page.locator('.diagram').isVisible()]).toEqual([
        `shop 4.2 writes ${TYPE} ✕ 1.0.0 returns ✕ incompatible refunds 1.0 reads ${TYPE} ✕ 3.0.0`,
        false,
      ]);
      await page.setViewportSize({ width: 1280, height: 800 });
    });

    test('the matrix shows who is on which version, and a cell opens its fields by keyboard', async () => {
      await open(`/message-types/${TYPE}`);
      expect(await textsOf(page.locator('.matrix tbody tr').nth(4))).toEqual([
        '3.0.0 refunds ✕ 1 in use ✕ 1 ✕ 1 ✕ 2 ✓ ✕ 2',
      ]);
      await page.getByRole('link', { name: '1.0.0 reads 1.0.0, in use' }).focus();
      for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowDown', 'Enter'])
        await page.keyboard.press(key);
      await page.waitForURL(/reader=1\.9\.0&writer=2\.0\.0$/);
      expect(await textsOf(page.getByRole('region', { name: 'Differing fields' }).locator('tbody tr'))).toEqual([
        expect.stringMatching(/^count TYPE_MISMATCH/),
      ]);
      await expectToFit('message-type');
    });

    test('an app shows its versions, its safe updates and what blocks the others', async () => {
      await open('/apps/shop');
      expect(await textsOf(page.locator('.tabs a'))).toEqual(['PROD 4.2', 'TEST 4.3']);
      const rows = await textsOf(page.getByRole('region', { name: 'Updates of' }).locator('tbody tr'));
      expect(rows[2]).toMatch(/^2\.0\.0 ✕ Blocked Consumers first Does not fit billing, refunds, at count, currency$/);
      expect(rows[3]).toBe('3.0.0 ✓ Safe Producers first');
      await expectToFit('app');
      await page.locator('.tabs').getByRole('link', { name: 'TEST' }).click();
      expect(await textsOf(page.locator('.notice'))).toEqual([
        expect.stringContaining('No contracts were uploaded for version 4.3'),
      ]);
    });

    test('search finds a name, which stays text on its own page', async () => {
      await open('');
      await page.getByRole('searchbox').fill('ONERROR');
      await page.keyboard.press('Enter');
      await page.waitForURL(/q=ONERROR/);
      expect(await textsOf(page.locator('.columns a'))).toEqual([MARKUP, `${MARKUP} PROD`]);
      await page.locator('.columns a').first().click();
      expect(await textsOf(page.locator('.card p', { hasText: 'No update' }))).toEqual([
        expect.stringContaining(`No producer of the message type is deployed on the topic ${MARKUP}`),
      ]);
      expect([await textsOf(page.locator('h1')), await page.locator('main img').count()]).toEqual([
        [`App ${MARKUP}`],
        0,
      ]);
    });

    test('an unknown name and a registry that is down are explained, and the view can be tried again', async () => {
      await open('/apps/absent');
      expect(await textsOf(page.getByRole('alert'))).toEqual([expect.stringContaining('names the app absent')]);
      renameSync(prod.registry.folder, `${prod.registry.folder}-away`);
      await open('/apps/billing');
      expect(await textsOf(page.locator('.card', { hasText: 'Reads' }))).toEqual([
        expect.stringMatching(/Reads 1\.0\.0 from orders .* cannot be read/),
      ]);
      renameSync(`${prod.registry.folder}-away`, prod.registry.folder);
      await page.route('**/data/apps/*', (route) => route.abort(), { times: 1 });
      await page.reload();
      await page.getByRole('button', { name: 'Try again' }).click();
      expect(await textsOf(page.getByRole('region', { name: 'Updates of' }).locator('tbody tr'))).toHaveLength(5);
    });
  });

  test('of 200 apps and 500 topics it draws the problems first, and a filter that is in the address finds any other', async () => {
    const { deploy, contract, registry } = landscapeOn(service, undefined, 'LARGE');
    const commitHash = registry.git('rev-parse', 'HEAD');
    const topics = Array.from({ length: 500 }, (_, n) => n);
    for (let app = 0; app < 200; app++) {
      const using = (role, owner) =>
        topics
          .filter((n) => owner(n) === app)
          .map((n) =>
            contract(role, role === 'CONSUMER' && n === 404 ? '4.0.0' : '1.0.0', { topic: `topic-${n}`, commitHash }),
          );
      await deploy(
        `app-${app}`,
        [
          ...using('PRODUCER', (n) => n % 200),
          ...using('CONSUMER', (n) => (n * 7 + 3) % 200),
          ...using('CONSUMER', (n) => (n * 13 + 50) % 200),
        ],
        '1.0',
      );
    }
    await open('/environments/LARGE');
    expect(await boxes('bad')).toEqual([`Topic topic-404, ${TYPE}, ✕ incompatible`]);
    expect(await textsOf(page.getByRole('status'))).toEqual([expect.stringContaining('Drawing 20 of 500 topics')]);
    await expectToFit('large');
    await page.getByRole('searchbox', { name: 'Filter' }).fill('topic-499');
    await page.reload();
    expect(await boxes('topic')).toEqual([`Topic topic-499, ${TYPE}`]);
  });
});
