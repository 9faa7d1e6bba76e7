import { eventFiles, faultsOf, has, openBrowser, overflowsOf, sql, textsOf } from '@waypost/testing';
import { FIELDS, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();
const TYPES = ['Added', 'Billed', 'Closed', 'Moved', 'Paid'].map((name) => `${name}Event`);
const numbers = (length) => Array.from({ length }, (_, n) => n);

(has('finding faults in the console', 'chromium') ? describe : describe.skip)('in a browser', () => {
  let page, faults, registry, commitHash;
  const open = (path) => page.goto(`${service.url}/console${path}`);
  const region = (name) => page.getByRole('region', { name, exact: true });
  const rowsOf = (name) => textsOf(region(name).locator('tbody tr'));
  const boxes = async (kind) => (
    await page.locator('.diagram').waitFor(),
    page.locator(`.diagram a.${kind}`).evaluateAll((all) => all.map((box) => box.ariaLabel))
  );
  const expectToFit = async (name) => expect(await overflowsOf(page, name)).toEqual([]);
  const chooseTab = async (name) => {
    await page.locator('.tabs').getByRole('link', { name }).click();
    await page.waitForURL(new RegExp(name));
  };
  const deploy = (environment, app, contracts?, version = '1.0') =>
    landscapeOn(service, registry, environment).deploy(app, contracts, version);
  const using =
    (role) =>
    (version = '1.0.0', more = {}) =>
      landscapeOn(service, registry).contract(role, version, { commitHash, ...more });
  const [writes, reads] = [using('PRODUCER'), using('CONSUMER')];

  beforeAll(async () => {
    const blocked = numbers(25).map((n) => [`2.${n}.0`, `long a; long b; string c${n};`]);
    registry = newRegistry({
      // 5.0.0 and 1.0.0 do not fit each other, and 4.9.0 fits both.
      ...eventFiles(TYPE, { ...FIELDS, '4.9.0': 'string id; int count = 0; int n = 0;', '5.0.0': 'string id; int n;' }),
      ...Object.assign({}, ...TYPES.map((type) => eventFiles(type, { '1.0.0': 'int a;', '2.0.0': 'string a;' }))),
      ...eventFiles('CalmEvent', Object.fromEntries(numbers(5).map((n) => [`1.${n}.0`, 'int a;']))),
      ...eventFiles('ListEvent', { '1.0.0': 'array<int> a;', '1.1.0': 'array<double> a;' }),
      ...eventFiles('BusyEvent', {
        '1.0.0': 'int a; int b;',
        ...Object.fromEntries(blocked),
        '3.0.0': 'int a; int b;',
      }),
    });
    commitHash = registry.git('rev-parse', 'HEAD');
    const httpCredentials = { username: 'reader', password: 'reader-password' };
    page = await (await openBrowser()).newPage({ httpCredentials, viewport: { width: 1280, height: 800 } });
    faults = faultsOf(page, service.url);
  }, 120_000);
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  describe('a topic with five types, one writer and two readers', () => {
    beforeAll(async () => {
      const all = (use) => TYPES.map((messageType) => use('1.0.0', { messageType }));
      await deploy('TYPES', 'till', all(writes));
      await deploy('TYPES', 'ledger', all(reads));
      await deploy('TYPES', 'audit', [...all(reads).slice(0, 4), reads('2.0.0', { messageType: 'PaidEvent' })]);
    });

    test('is drawn with three apps, one line for each, and no crowd', async () => {
      await open('/environments/TYPES');
      expect([
        await boxes('app'),
        await boxes('crowd'),
        await page.locator('.diagram .label').allTextContents(),
      ]).toEqual([
        ['till 1.0, producer', 'audit 1.0, consumer', 'ledger 1.0, consumer'],
        [],
        ['5 types✕ 1 of them', '5 types✕ 1 of them', '5 types'],
      ]);
    });

    test('has tables that name the type of each contract', async () => {
      await open('/environments/TYPES?topic=orders');
      expect((await rowsOf('Consumers')).slice(3, 6)).toEqual([
        'audit 1.0 MovedEvent 1.0.0 ✓ Compatible',
        'audit 1.0 PaidEvent 2.0.0 ✕ Incompatible',
        'ledger 1.0 AddedEvent 1.0.0 ✓ Compatible',
      ]);
      await expectToFit('five-types');
    });

    test("has a problem that puts each version beside the type's name, and not the app's", async () => {
      await open('/environments/TYPES');
      expect(await rowsOf('Problems')).toEqual([
        '✕ Incompatible orders PaidEvent 2.0.0, read by audit, does not fit PaidEvent 1.0.0, written by till, at a.',
      ]);
    });
  });

  describe('a topic whose only producer was deployed without an upload', () => {
    beforeAll(async () => {
      await deploy('UNSURE', 'kiosk', [writes()]);
      await deploy('UNSURE', 'kiosk', undefined, '2.0');
      await deploy('UNSURE', 'mailer', [
        reads(),
        reads('1.0.0', { topic: 'fine' }),
        writes('1.0.0', { topic: 'fine' }),
      ]);
    });

    test('is marked, and drawn with that producer', async () => {
      await open('/environments/UNSURE');
      expect([await boxes('doubt'), (await boxes('app'))[0]]).toEqual([
        [`Topic orders, ${TYPE}, ? unknown producer`],
        'kiosk 2.0, producer',
      ]);
      await expectToFit('unknown-producer');
    });

    test.each(['', '?app=mailer', '?app=kiosk'])('is found by "Problems only" at the address "%s"', async (query) => {
      await open(`/environments/UNSURE${query}`);
      await page.getByLabel('Problems only').check();
      expect([await rowsOf('Problems'), await boxes('topic')]).toEqual([
        [expect.stringContaining(`Unknown producer orders ${TYPE} is probably written by kiosk`)],
        [expect.stringContaining('Topic orders')],
      ]);
    });

    test('does not call its consumer compatible', async () => {
      await open('/environments/UNSURE?topic=orders');
      expect(await rowsOf('Consumers')).toEqual([`mailer 1.0 ${TYPE} 1.0.0 ? Unknown counterpart`]);
    });
  });

  describe('with fifty consumers', () => {
    beforeAll(async () => {
      const busy = { messageType: 'BusyEvent', topic: 'busy' };
      await deploy('CROWD', 'source', [writes(), writes('1.0.0', { topic: 'returns' }), writes('1.0.0', busy)]);
      await deploy('CROWD', 'refunds', [reads('3.0.0', { topic: 'returns' })]);
      for (const n of numbers(50))
        await deploy('CROWD', `sink-${n}`, [reads(['3.0.0', '4.0.0', '5.0.0'][n % 3]), reads('1.0.0', busy)]);
    }, 120_000);

    test('those that are broken share one row, and the other broken topic has the next', async () => {
      await open('/environments/CROWD');
      expect(await rowsOf('Problems')).toEqual([
        expect.stringMatching(/^✕ Incompatible orders OrderEvent 3\.0\.0, read by 17 apps, .* 1 more on this topic$/),
        expect.stringMatching(/^✕ Incompatible returns OrderEvent 3\.0\.0, read by refunds, /),
      ]);
      await expectToFit('fifty-broken');
    });

    test('the apps that a problem counts can be listed', async () => {
      await open('/environments/CROWD');
      await page.getByText('The 17 consumers').first().click();
      expect(
        await region('Problems')
          .getByRole('link', { name: /^sink-/ })
          .count(),
      ).toBe(17);
    });

    test.each([
      ['the environment', '', 1280],
      ['the topic', '?topic=busy', 1280],
      ['the topic on a phone', '?topic=busy', 390],
    ])('"47 more consumers" leads from %s to the list of all', async (_, query, width) => {
      await page.setViewportSize({ width, height: 800 });
      await open(`/environments/CROWD${query}`);
      await page.getByRole('link', { name: '47 more consumers', exact: true }).click();
      const heading = await page.getByRole('heading', { name: 'Consumers 50 apps' }).boundingBox();
      await page.setViewportSize({ width: 1280, height: 800 });
      expect([heading.y > 0 && heading.y < 100, (await rowsOf('Consumers')).length]).toEqual([true, 50]);
    });

    test('25 updates that they block share one row, and the safe one has its own', async () => {
      await open('/apps/source');
      expect(await rowsOf('Updates of BusyEvent')).toEqual([
        expect.stringMatching(
          /^25 versions 2\.0\.0 … 2\.24\.0 ✕ Blocked .* Does not fit sink-0, sink-1, sink-10 and 47 more, at a, b$/,
        ),
        '3.0.0 ✓ Safe In any order',
      ]);
      await expectToFit('blocked-updates');
    });

    test('one of those updates opens to its fields, each with its apps', async () => {
      await open('/apps/source');
      const updates = region('Updates of BusyEvent');
      await updates.getByText('Does not fit').click();
      await updates.getByText('2.1.0, at a, b').click();
      expect(await textsOf(updates.getByRole('listitem'))).toEqual(
        ['a', 'b'].map((field) =>
          expect.stringMatching(`^At ${field}, for the consumers on busy: sink-0 1.0, .* 42 more .*long`),
        ),
      );
      await expectToFit('blocked-updates-open');
    });
  });

  test('four safe updates share a row, which opens to each version', async () => {
    await deploy(
      'CALM',
      'echo',
      [writes, reads].map((use) => use('1.0.0', { messageType: 'CalmEvent' })),
    );
    await open('/apps/echo');
    await page.getByText('Which versions').click();
    expect(await rowsOf('Updates of CalmEvent')).toEqual([
      expect.stringMatching(/^4 versions 1\.1\.0 … 1\.4\.0 ✓ Safe .* 1\.2\.0 .* 1\.3\.0 /),
    ]);
  });

  test('of seven problems, the last two are shown on request', async () => {
    await deploy(
      'LONELY',
      'crier',
      numbers(7).map((n) => writes('1.0.0', { topic: `unheard-${n}` })),
    );
    await open('/environments/LONELY');
    await page.getByText('2 more', { exact: true }).click();
    expect([(await rowsOf('Problems')).length, (await rowsOf('More problems')).length]).toEqual([5, 2]);
    await expectToFit('more-problems');
  });

  describe('with an app in two environments', () => {
    beforeAll(async () => {
      await deploy('EAST', 'Wäre-House', [writes(), reads()]);
      await deploy('WEST', 'Wäre-House');
      await deploy('WEST', 'Wäre-House-UI', [writes('1.0.0', { topic: 'clicks' })]);
    });
    const appsInHistory = async () => [...new Set(await textsOf(region('History').locator('a[href*="/apps/"]')))];

    test('the history finds apps by a part of the name, in any letter case', async () => {
      await open('/history');
      await page.getByLabel('App', { exact: true }).fill('re-HOUSE');
      await page.keyboard.press('Enter');
      await page.waitForURL(/app=/);
      expect(await appsInHistory()).toEqual(['Wäre-House-UI', 'Wäre-House']);
      await expectToFit('history');
    });

    test('the history takes a percent sign as text', async () => {
      await open('/history?app=%25');
      expect(await textsOf(page.getByText('Nothing is recorded'))).toHaveLength(1);
    });

    test.each(['/history?app=Wäre-House&exact=true', '/apps/Wäre-House'])(
      '%s has the history of that app alone',
      async (path) => {
        await open(path);
        expect(await appsInHistory()).toEqual(['Wäre-House']);
      },
    );

    test("an environment's tab keeps the chosen app, and the filter that was typed", async () => {
      await open('/environments/EAST?app=Wäre-House');
      await page.getByRole('searchbox', { name: 'Filter' }).fill('s');
      await chooseTab('WEST');
      expect([await boxes('topic'), await page.getByRole('searchbox', { name: 'Filter' }).inputValue()]).toEqual([
        [`Topic orders, ${TYPE}`],
        's',
      ]);
    });

    test('an environment that lacks the chosen app says so', async () => {
      await open('/environments/WEST?app=Wäre-House-UI');
      await chooseTab('EAST');
      expect(await textsOf(page.locator('.notice'))).toEqual(['No known contract in EAST names Wäre-House-UI.']);
    });
  });

  describe('a waiver', () => {
    const REASON = 'Drained at 14:00, <b>by hand</b>';
    beforeAll(async () => {
      await deploy('WAIVED', 'press', [writes()]);
      for (const version of ['8', '9']) {
        await service.upload('bindery', version, [reads('4.0.0')]);
        const headers = { 'content-type': 'application/json' };
        await service.call('PUT', ['waivers', 'bindery', version, 'WAIVED'], { json: { reason: REASON }, headers });
      }
      await sql(service.databaseUrl, `UPDATE waiver SET expires_at = now() WHERE app_version = '8'`);
    });

    test.each(['/environments/WAIVED', '/apps/bindery?environment=WAIVED'])(
      'is listed on %s until it ends',
      async (path) => {
        await open(path);
        expect(await rowsOf('Waivers')).toEqual([
          expect.stringMatching(`^bindery 9 ${REASON} writer waived 1 finding until .* UTC$`),
        ]);
      },
    );

    test("leads to the gate's answer, which names what is waived", async () => {
      await open('/environments/WAIVED');
      await region('Waivers').waitFor();
      await expectToFit('waivers');
      await region('Waivers').getByRole('link').click();
      expect([
        await textsOf(page.locator('.answer .badge')),
        await textsOf(region('The gate').locator('.remark')),
      ]).toEqual([['? Yes, by a waiver'], [expect.stringMatching(/Waived INCOMPATIBLE bindery 9 .* cannot read/)]]);
      await expectToFit('waived');
    });
  });

  describe('a notice', () => {
    beforeAll(async () => {
      const list = { messageType: 'ListEvent', topic: 'lists' };
      await deploy('NOTICED', 'scribe', [writes(), writes('1.0.0', list)]);
      await deploy('NOTICED', 'typist', [reads('1.0.0', { topic: 'ordres' })]);
      await deploy('NOTICED', 'early', [reads('1.1.0', list)]);
      await deploy('NOTICED', 'late', [reads('1.0.0', list)]);
    });

    test('of a similar topic goes with the missing counterpart', async () => {
      await open('/environments/NOTICED?app=typist');
      expect(await rowsOf('Problems')).toEqual([
        expect.stringMatching(/No producer ordres .* an app writes it on orders\.$/),
      ]);
    });

    test("of the decoder's defect comes after the environment's other problems", async () => {
      await open('/environments/NOTICED');
      expect((await rowsOf('Problems'))[2]).toMatch(/Decoder defect lists ListEvent 1\.1\.0, read by early, may fail/);
      await expectToFit('notices');
    });

    test("is told from a warning in the gate's answer, which stays a plain yes", async () => {
      await open('/apps/typist');
      expect([
        await textsOf(page.locator('.answer .badge')),
        await textsOf(region('The gate').locator('.remark')),
      ]).toEqual([['✓ Yes'], [expect.stringMatching(/^• Notice SIMILAR_TOPIC Nobody writes/)]]);
    });

    test('goes with the safe update that would meet the defect', async () => {
      await open('/apps/late');
      await page.getByText('Notice: DECODER_DEFECT').click();
      expect(await rowsOf('Updates of ListEvent')).toEqual([
        expect.stringMatching(/^1\.1\.0 ✓ Safe .* When 1\.1\.0 reads scribe/),
      ]);
      await expectToFit('update-notice');
    });
  });

  describe('a migration', () => {
    const openSteps = (to, environment = 'MOVING') =>
      open(`/message-types/${TYPE}?environment=${environment}&to=${to}`);
    const noticeOf = async () => (await textsOf(region('Migration').locator('.notice'))).join();
    beforeAll(async () => {
      await deploy('MOVING', 'maker', [writes()]);
      for (const app of ['packer', 'taker']) await deploy('MOVING', app, [reads()]);
      await deploy('STUCK', 'maker', undefined, '2.0');
      await deploy('STUCK', 'taker');
    });

    test('through a version between is reached from the update, and joins the steps that can go in any order', async () => {
      await open('/apps/maker?environment=MOVING');
      await page.getByRole('link', { name: 'Through other versions' }).click();
      expect(await rowsOf('Steps')).toEqual([
        `1 maker Write ${TYPE} 4.9.0 to orders`,
        `2–3 packer, taker Read ${TYPE} 5.0.0 from orders`,
        `4 maker Write ${TYPE} 5.0.0 to orders`,
      ]);
      await expectToFit('migration');
    });

    test("can be asked for on the type's page", async () => {
      await open(`/message-types/${TYPE}?environment=MOVING`);
      await page.getByLabel('Type version').selectOption('2.0.0');
      await page.getByRole('button', { name: 'Show the steps' }).click();
      expect(await rowsOf('Steps')).toEqual([
        `1–2 packer, taker Read ${TYPE} 2.0.0 from orders`,
        `3 maker Write ${TYPE} 2.0.0 to orders`,
      ]);
    });

    test('that does not exist names the pairs in the way', async () => {
      await openSteps('4.0.0');
      expect(await noticeOf()).toMatch(/^No published versions lead to 4\.0\.0 on orders\. .* could not read .* at id/);
      await expectToFit('no-migration');
    });

    test.each([
      ['1.0.0', 'MOVING', 'Every app has that version already.'],
      ['9.0.0', 'MOVING', 'must be a published version'],
      ['2.0.0', 'STUCK', 'No steps can be proved safe. Deployed without an upload of contracts: maker 2.0.'],
    ])('to %s in %s says: %s', async (to, environment, text) => {
      await openSteps(to, environment);
      expect(await noticeOf()).toContain(text);
    });
  });
});
