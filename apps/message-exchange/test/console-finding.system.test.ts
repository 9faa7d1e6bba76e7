import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { eventually, faultsOf, has, openBrowser, sql, startClamd, textsOf, THREAT, zipOf } from '@waypost/testing';
import { compactVerify, createLocalJWKSet } from 'jose';
import { startConsole, userOf } from './console.js';
import { asHeader, BINARY, keyFile, OPERATE, outcome, partnerOf, sha256, UPLOAD, WATCH } from './exchange.js';

(has("the console's searches and actions", 'chromium', 'clamd', 'zip', 'unzip') ? describe : describe.skip)(
  'in a browser',
  () => {
    let stack, context, page, faults, acme, user;
    const described = (reference, file) => ({
      headers: {
        'partner-external-reference': asHeader(reference),
        ...(file && { 'content-disposition': `attachment; filename="${file}"` }),
      },
    });
    const publish = async (reference, file, partner = acme) => {
      const id = randomUUID();
      await partner.publish(id, '<a/>', described(reference, file));
      return id;
    };
    const upload = async (reference, bytes, status) => {
      const id = randomUUID();
      await acme.upload(id, bytes, { headers: { ...described(reference).headers, 'content-type': BINARY } });
      await eventually('it is scanned', async () => (await acme.inboundStatus(id)).json.scanStatus === status);
      return id;
    };
    const references = async () => await textsOf(page.getByRole('region', { name: 'Messages' }).locator('tbody th a'));
    const buttons = () => textsOf(page.locator('main button:visible'));
    const summary = async () => (await textsOf(page.locator('main > [role=status][tabindex]')))[0];
    const confirm = (action) => user.press(`${action}…`).then(() => user.press(action));
    const downloaded = async (button) =>
      (await Promise.all([page.waitForEvent('download'), user.press(button)]))[0].path();

    beforeAll(async () => {
      stack = await startConsole({
        '.evidence.key-file': keyFile(),
        '.malwarescan.enabled': true,
        '.malwarescan.clamd': (await startClamd(undefined, { MaxFileSize: '1M' })).settings,
        '.message-types': [{ name: 'urgent', 'receipt-required': true, 'overdue-after': '1s' }],
        '.sweep-interval': '1s',
      });
      stack.user.roles = [WATCH, OPERATE, UPLOAD];
      [acme, user] = [partnerOf(stack.plain, 'acme', { sub: 'billing' }), userOf(stack, () => page)];
      context = await (await openBrowser()).newContext();
      page = await context.newPage();
      faults = faultsOf(page, stack.exchange.url, stack.issuer);
      await user.open('');
      await user.press('Sign in');
      await page.getByRole('heading', { name: 'What needs attention' }).waitFor();
    });
    afterEach(() => expect(faults.splice(0)).toEqual([]));

    describe('the search', () => {
      let invoice;
      beforeAll(async () => {
        invoice = await publish('INV-2026-004711', 'Rechnung_Mai_4711.xml');
        await upload('INV-2026-004712', 'a', 'NO_THREATS_FOUND');
        await publish('4711');
      });

      test.each([
        ['a part of its reference', () => '004711'],
        ['its reference in other letter case', () => 'inv-2026-004711'],
        ['its file name', () => 'rechnung_mai'],
        ['the start of its id', () => invoice.slice(0, 8).toUpperCase()],
      ])('finds a message by %s, and shows its file name', async (_, text) => {
        await user.search(text());
        expect(await user.rowsOf('Messages')).toEqual([
          expect.stringMatching(/^INV-2026-004711 Rechnung_Mai_4711\.xml /),
        ]);
        expect(await textsOf(page.locator('.reach'))).toEqual([expect.stringContaining('back to the oldest message')]);
      });

      test('shows an exact reference without reading for a text, and offers to do that', async () => {
        const asked = [];
        page.on('request', (request) => asked.push(request.url()));
        await user.search('4711');
        expect([await references(), asked.filter((url) => /v3.*[?&]q=/.test(url))]).toEqual([['4711'], []]);
        await user.expectToFit('exact');
        await page.getByRole('link', { name: 'Search inside' }).click();
        await page.waitForURL(/match=4711/);
        expect(await references()).toEqual(['4711', 'INV-2026-004711']);
      });

      test('says how far back it has looked, and goes on from there', async () => {
        // With few messages the exchange is done within its time, so this ends its page early, as it does with millions.
        const early = (route) => route.fetch({ url: route.request().url().replace('size=51', 'size=1') });
        const pause = async (route) => {
          const json = await (await early(route)).json();
          const until = new Date(Date.parse(json.searchedUntil) - 1).toISOString();
          await route.fulfill({ json: { ...json, searchedUntil: until } });
        };
        await page.route('**/v3/outbound?*q=4711*', pause, { times: 1 });
        await user.open('/search?q=4711&match=4711');
        expect([await references(), await textsOf(page.locator('.reach'))]).toEqual([
          ['4711'],
          [expect.stringMatching(/back to \d{4}-.* UTC\.$/)],
        ]);
        await user.expectToFit('partial');
        await page.getByRole('link', { name: 'Search further back' }).click();
        await page.waitForURL(/before=/);
        expect(await references()).toEqual(['INV-2026-004711']);
      });

      test('shows an old upload at once, while the published messages are still being read', async () => {
        const json = { messages: [], next: 'more', searchedUntil: new Date().toISOString() };
        await page.route('**/v3/outbound?*q=004712*', (route) => route.fulfill({ json }), { times: 1 });
        await user.open('/search?q=004712');
        expect(await textsOf(page.locator('.older tbody th'))).toEqual(['INV-2026-004712']);
        await user.expectToFit('older');
      });

      test('Filter stays inside texts until the text changes', async () => {
        await user.open('/search?q=4711&match=4711');
        await page.getByLabel('Partner', { exact: true }).fill('acme');
        await user.press('Filter');
        await page.waitForURL(/partner=acme/);
        expect(await references()).toEqual(['4711', 'INV-2026-004711']);
        await user.search('INV-2026-004711');
        expect(await textsOf(page.locator('.reach'))).toEqual([expect.stringContaining('exactly this reference')]);
      });

      test('Filter searches the text that is in the box now', async () => {
        await user.open('/search?q=004711');
        await references();
        await page.getByRole('searchbox').fill('004712');
        await user.press('Filter');
        await page.waitForURL(/q=004712/);
        expect(await references()).toEqual(['INV-2026-004712']);
      });

      test('Enter in the search box keeps the filters', async () => {
        await user.open('/search?direction=inbound');
        await references();
        await user.search('INV-2026');
        expect(await references()).toEqual(['INV-2026-004712']);
      });

      test('a last day before the first is named as the cause', async () => {
        await user.open('/search?from=2026-05-02&to=2026-05-01');
        expect(await textsOf(page.getByRole('alert'))).toEqual([
          'The last day, 2026-05-01, is before the first day, 2026-05-02.',
        ]);
      });

      test('a result opens in a new tab without a sign-in', async () => {
        const tab = await context.newPage();
        await tab.goto(`${stack.home}/outbound/acme/${invoice}`);
        expect(await textsOf(tab.locator('h1', { hasText: 'INV' }))).toEqual(['Message to a partner INV-2026-004711']);
        await tab.close();
      });

      test("Excel's format keeps references as text, also in a file that is large enough to be compressed by workers", async () => {
        const partner = partnerOf(stack.plain, 'sheet');
        for (let n = 0; n < 400; n++) await publish(`r${n}`, undefined, partner);
        for (const text of ['00012345', 'A7;=1+1;']) await publish(text, undefined, partner);
        await user.open('/search?partner=sheet');
        const file = await downloaded('Export to Excel');
        const part = (name) => execFileSync('unzip', ['-p', file, `xl/${name}.xml`], { encoding: 'utf8' });
        expect(part('sharedStrings')).toMatch(/<t>A7;=1\+1;<\/t>.*<t>00012345<\/t>/s);
        expect(part('worksheets/sheet1').match(/<row /g)).toHaveLength(403);
      });

      test('the CSV has no formula after a semicolon', async () => {
        await user.open('/search?q=A7');
        expect(readFileSync(await downloaded('Export to CSV'), 'utf8')).toContain(`,"A7;'=1+1;",`);
      });
    });

    describe("a message's page", () => {
      test('names the message by its reference, in its dialogs too', async () => {
        await user.open(`/outbound/acme/${await publish('ORD-1', 'order.xml')}`);
        await user.press('Withdraw…');
        expect(await textsOf(page.locator('h1, dialog[open] h2'))).toEqual([
          'Message to a partner ORD-1',
          'Withdraw ORD-1?',
        ]);
      });

      test('says who did what', async () => {
        const id = await publish('ORD-2', 'order.xml');
        await acme.download(id);
        await acme.answer(id, { outcome: 'ACKNOWLEDGED', sha256: sha256('<a/>') });
        await acme.erase('outbound', id);
        await user.open(`/outbound/acme/${id}`);
        const { events } = (await acme.status(id)).json;
        expect(await textsOf(page.locator('.timeline small span'))).toEqual(
          ['billing', events[1].subject, events[2].subject, 'Support desk (operator)'].map((who) => `· ${who}`),
        );
        await user.expectToFit('who');
      });

      test('saves evidence that the published keys verify', async () => {
        await user.open(`/outbound/acme/${await publish('ORD-3')}`);
        const keys = createLocalJWKSet((await acme.ask('GET', '/keys')).json);
        const { payload } = await compactVerify(readFileSync(await downloaded('Download evidence'), 'utf8'), keys);
        expect(JSON.parse(Buffer.from(payload))).toMatchObject({ partnerExternalReference: 'ORD-3' });
      });

      test('extends a message to the end of a day', async () => {
        const id = await publish('ORD-4');
        await user.open(`/outbound/acme/${id}`);
        await user.press('Extend…');
        await page.getByLabel('Last day').fill('2099-01-31');
        await user.expectToFit('extend');
        await user.press('Extend');
        await page.getByText('Extended until 2099-01-31 23:59 UTC').waitFor();
        expect((await acme.status(id)).json.expiresAt).toBe('2099-01-31T23:59:59.999Z');
      });

      test('delivers one copy, even if the first answer is lost, and leads to it', async () => {
        const id = await publish('ORD-5');
        await user.open(`/outbound/acme/${id}`);
        await page.route('**/redelivery', (route) => route.fetch().then(() => route.abort()), { times: 1 });
        await confirm('Deliver again');
        await page.getByRole('alert').waitFor();
        await user.press('Deliver again');
        await page.getByRole('link', { name: 'a copy' }).click();
        await page.getByRole('link', { name: id }).waitFor();
        expect((await acme.search('outbound', { partnerExternalReference: 'ORD-5' })).json.messages).toHaveLength(2);
      });

      test('after a refused withdrawal it shows what has happened meanwhile', async () => {
        const id = await publish('ORD-6');
        await user.open(`/outbound/acme/${id}`);
        await user.press('Withdraw…');
        await acme.download(id);
        await eventually('the download is recorded', async () => (await acme.statusOf(id)) === 'DOWNLOADED');
        await user.press('Withdraw');
        await page.getByRole('alert').waitFor();
        await user.press('Cancel');
        await page.getByText('Its last byte was sent').waitFor();
        expect(await buttons()).not.toContain('Withdraw…');
      });

      test('after a partial download it says so, and offers no withdrawal', async () => {
        const id = await publish('ORD-7');
        expect(outcome(await acme.download(id, { headers: { range: 'bytes=0-1' } }))).toBe('206');
        await user.open(`/outbound/acme/${id}`);
        expect(await summary()).toContain('A download has begun, and none has finished');
        expect(await buttons()).toEqual(['Download evidence', 'Extend…', 'Deliver again…', 'Erase…']);
      });

      test.each([
        ['a password', () => zipOf(10, 'text', '-P', 'secret'), 'protected by a password'],
        ['its size', () => Buffer.alloc(2e6, 1), 'over a limit of the scanner'],
      ])('says that a scan failed because of %s', async (_, bytes, cause) => {
        await user.open(`/inbound/${await upload('ZIP-1', bytes(), 'SCAN_FAILED')}`);
        expect(await summary()).toContain(cause);
        await user.expectToFit('blocked');
      });

      test('has a message scanned again', async () => {
        const id = await upload('VIRUS-1', THREAT, 'THREATS_FOUND');
        await user.open(`/inbound/${id}`);
        await confirm('Scan again');
        await page.getByText('Asked to be scanned again').waitFor();
        await eventually(
          'it has a second verdict',
          async () => (await acme.feed()).json.messages.filter(({ messageId }) => messageId === id).length === 2,
        );
      });
    });

    describe('the overview', () => {
      const tileOf = async (title) => (await textsOf(page.locator('.tiles a', { hasText: title })))[0];

      test('counts and lists the messages whose receipt is late', async () => {
        const id = randomUUID();
        await acme.publish(id, '<a/>', { headers: { 'message-type': 'urgent' } });
        await acme.download(id);
        await eventually('it is unanswered', async () => (await acme.statusOf(id)) === 'UNANSWERED');
        await user.open('');
        expect(await tileOf('Unanswered')).toBe('1 Unanswered');
        await page.getByRole('link', { name: '1 Unanswered' }).click();
        expect(await references()).toEqual([id]);
      });

      test('is cleared by erasing what was blocked or rejected, and lists mark those', async () => {
        await upload('VIRUS-2', THREAT, 'THREATS_FOUND');
        const rejected = await publish('ORD-8');
        await acme.answer(rejected, { outcome: 'REJECTED' });
        await acme.erase('outbound', rejected);
        for (const { messageId } of (await acme.search('inbound', { status: 'BLOCKED' })).json.messages)
          await acme.erase('inbound', messageId);
        await user.open('');
        expect([await tileOf('Blocked'), await tileOf('Rejected')]).toEqual(['0 Blocked', '0 Rejected']);
        await page.getByRole('link', { name: '0 Rejected' }).click();
        await page.getByText('No message matches').waitFor();
        await user.open('/search?status=REJECTED');
        expect(await user.rowsOf('Messages')).toEqual([expect.stringContaining('Rejected, erased')]);
      });
    });

    describe("a partner's page", () => {
      let globex;
      beforeAll(async () => {
        globex = partnerOf(stack.plain, 'globex');
        await globex.configure({ maxInboundBytes: 5000 });
        await globex.upload(randomUUID(), `<a>${'x'.repeat(993)}</a>`);
      });
      beforeEach(() => user.open('/partners/globex'));
      const setQuota = async (text) => {
        await user.press('Set quota…');
        await page.getByLabel('Quota, such as').fill(text);
        await page.keyboard.press('Enter');
      };

      test.each([
        ['abc', 'is not a size'],
        ['1,5', '1,5 is unclear'],
        ['10', 'one of the units'],
      ])('refuses the quota %s, and keeps the old one', async (text, cause) => {
        await setQuota(text);
        expect(await textsOf(page.getByRole('alert'))).toEqual([expect.stringContaining(cause)]);
        expect((await globex.describe()).json.maxInboundBytes).toBe(5000);
        await user.expectToFit('quota');
      });

      test('takes the unit of a quota, and shows how much is used', async () => {
        await setQuota('10 GB');
        await page.getByText('1 kB of 10 GB used').waitFor();
        expect((await globex.describe()).json).toMatchObject({ maxInboundBytes: 1e10, inboundBytes: 1000 });
      });

      test('sets its name and contact, and the list finds it by that name', async () => {
        await user.press('Describe…');
        await page.getByLabel('Name').fill('Harbour Logistics');
        await page.getByLabel('Contact').fill('edi@example.org');
        await user.press('Describe');
        await page.getByRole('heading', { name: 'Partner Harbour Logistics' }).waitFor();
        expect((await globex.describe()).json.contact).toBe('edi@example.org');
        await user.open('/partners?name=harbour');
        expect(await user.rowsOf('Partners')).toEqual([expect.stringMatching(/^globex Harbour Logistics/)]);
      });

      test('limits its types', async () => {
        await user.press('Set types…');
        await page.getByLabel('Types, one on each line').fill(' vat \n\norder\n');
        await user.press('Set types');
        await page.locator('.facts', { hasText: 'vat, order' }).waitFor();
        expect((await globex.describe()).json.messageTypes).toEqual(['vat', 'order']);
        await user.expectToFit('partner-details');
      });

      test('closes it, and the list then shows it only when asked', async () => {
        await confirm('Close');
        await page.getByRole('button', { name: 'Reopen…' }).waitFor();
        await user.open('/partners?name=globex');
        await page.getByText('No partner matches').waitFor();
        await user.open('/partners?name=globex&closed=on');
        expect(await user.rowsOf('Partners')).toEqual([expect.stringContaining('Closed')]);
        await user.expectToFit('closed-partners');
      });
    });

    test('the audit list is filtered by partner, subject and day', async () => {
      const partner = partnerOf(stack.plain, 'initech');
      for (const change of [{ suspended: true }, { messageTypes: ['vat'] }]) await partner.configure(change);
      await sql(stack.plain.databaseUrl, `UPDATE audit_entry SET at = '2026-01-31T23:00Z' WHERE action = 'SUSPENDED'`);
      await user.open('/audit');
      await page.getByLabel('Partner').fill('initech');
      await page.getByLabel("Token's subject").fill('operator');
      await user.press('Filter');
      await page.waitForURL(/bpId=initech/);
      expect(await user.rowsOf('Audit list')).toHaveLength(2);
      await user.expectToFit('audit-filters');
      await page.getByLabel('Last day').fill('2026-01-31');
      await user.press('Filter');
      await page.waitForURL(/to=2026/);
      expect(await user.rowsOf('Audit list')).toEqual([
        '2026-01-31 23:00:00 UTC Suspended initech Support desk (operator)',
      ]);
    });

    test('a read-only operator is offered no change', async () => {
      await user.signInWith(WATCH);
      await user.open(`/outbound/acme/${await publish('ORD-9')}`);
      expect(await buttons()).toEqual(['Download evidence']);
      await user.open('/partners/acme');
      await user.rowsOf('Messages');
      expect(await page.locator('main button').count()).toBe(0);
    });

    test('after a sign-out, a new tab asks for a sign-in', async () => {
      await user.press('Sign out');
      await page.getByRole('button', { name: 'Sign in' }).waitFor();
      const tab = await context.newPage();
      await tab.goto(stack.home);
      expect(await textsOf(tab.locator('main button'))).toEqual(['Sign in']);
    });
  },
);
