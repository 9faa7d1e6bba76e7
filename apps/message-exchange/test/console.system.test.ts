import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { faultsOf, has, openBrowser, send, sql, textsOf } from '@waypost/testing';
import { startConsole, userOf } from './console.js';
import { COLLECT, OPERATE, outcome, ownIssuer, partnerOf, PUBLISH, refusal, UPLOAD, WATCH } from './exchange.js';

const MARKUP = '=<img src=x onerror=alert(1)>/ü';
const stack = await startConsole();
const { plain, exchange, issuer, home } = stack;
const today = new Date().toISOString().slice(0, 10);

test('without a client id there is no console', async () => {
  for (const path of ['/', '/console', '/console/assets/main.js'])
    expect(outcome(await send(plain.url + path))).toBe('404 NOT_FOUND');
});

test('a client id needs the address of the own issuer', async () => {
  const settings = {
    '.console.client-id': 'a',
    'security.oauth2.resourceserver.authorization-server.issuer': undefined,
  };
  expect(await refusal(settings)).toContain("console.client-id needs the authorization server's issuer");
});

test('the page may call nothing but the exchange and the issuer', async () => {
  expect((await send(home)).headers['content-security-policy']).toMatch(
    new RegExp(`^default-src 'none'; [^*]* connect-src 'self' ${issuer}$`),
  );
});

(has('the console', 'chromium') ? describe : describe.skip)('in a browser', () => {
  let page, faults;
  const asked = [];
  const { open, rowsOf, press, expectToFit, steps, search, signInWith } = userOf(stack, () => page);

  beforeAll(async () => {
    page = await (await openBrowser()).newPage();
    faults = faultsOf(page, exchange.url, issuer);
    page.on('request', (request) => asked.push(request.url()));
  });
  const isPayload = (url) => url.includes('/messages') && !url.endsWith('/scan');
  afterEach(() => expect([faults.splice(0), asked.filter(isPayload)]).toEqual([[], []]));

  test('one click signs in with PKCE, and leads to the address that was opened', async () => {
    await open('/audit?after=5');
    await page.getByRole('button', { name: 'Sign in' }).waitFor();
    await expectToFit('sign-in');
    await press('Sign in');
    await page.getByRole('heading', { name: 'Who changed what' }).waitFor();
    expect([page.url(), asked.find((url) => url.startsWith(`${issuer}/auth?`))]).toEqual([
      `${home}/audit?after=5`,
      expect.stringMatching(/response_type=code.*code_challenge_method=S256.*audience=urn%3Adepot/),
    ]);
  });

  test.each([
    ['', 'No message was stored in these days'],
    ['/search', 'There are no messages here'],
    ['/partners', 'There are no partners yet'],
    ['/audit', 'Nobody has changed'],
    ['/partners/nobody', 'No partner with this bpId is known'],
    [`/inbound/${randomUUID()}`, 'There is no message with this messageId'],
    ['/search?from=yesterday', 'must be a day'],
    ['/elsewhere', 'Check the address'],
  ])('on an empty exchange, /console%s says so', async (path, text) => {
    await open(path);
    expect(await textsOf(page.locator('main p', { hasText: text }))).toHaveLength(1);
  });

  describe('with 1,000 partners and 30,000 messages', () => {
    const [acme, odd] = [partnerOf(plain, 'acme'), partnerOf(plain, MARKUP)];
    const [rejected, uploaded] = [randomUUID(), randomUUID()];
    const reference = (text) => ({ headers: { 'partner-external-reference': Buffer.from(text).toString('latin1') } });

    beforeAll(async () => {
      await sql(
        plain.databaseUrl,
        `INSERT INTO mailbox (bp_id, last_position) SELECT 'partner-' || n, 30000 FROM generate_series(1, 1000) n;
         INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
           topic_name, partner_external_reference, sha256, payload, status, tracked)
         SELECT id, gen_random_uuid(), n, now() - interval '1 minute' - power(n / 30000.0, 1.2) * interval '12 days', now() + interval '1 day', 2048,
           'order', 'application/xml', 't', 'r' || n, sha256('x'), 'x',
           CASE WHEN n % 10000 = 9001 THEN 'OVERDUE' WHEN n % 1500 = 2 THEN 'EXPIRED' WHEN n % 5 = 0 THEN 'DOWNLOADED' ELSE 'ACKNOWLEDGED' END, true
         FROM generate_series(1, 30000) n JOIN mailbox ON bp_id = 'partner-' || (n % 1000 + 1);
         UPDATE outbound_message SET sent_at = sent_at - interval '14 days', expires_at = sent_at WHERE status = 'EXPIRED';
         INSERT INTO tally (bp_id, direction, waiting, overdue, waiting_bytes) VALUES ('partner-2', 'outbound', 3, 3, 6144);
         ANALYZE`,
      );
      await acme.publish(rejected, '<secret/>', reference('INV-7'));
      await acme.download(rejected);
      await acme.answer(rejected, { outcome: 'REJECTED', reason: MARKUP });
      await acme.upload(uploaded, '<secret/>', reference('INV-7'));
      await odd.publish(randomUUID(), '<secret/>', reference(MARKUP));
    });

    test('the counts are by day, direction and status, and for operators only', async () => {
      const { json } = await acme.operate('GET', '/daily-counts', { query: { days: 13 } });
      expect([json.days.length, json.days.at(-1), json.overdue, json.expired.count]).toEqual([13, today, 3, 20]);
      expect(json.counts.reduce((sum, { count }) => sum + count, 0)).toBe(30_003 - json.expired.count);
      expect(json.counts).toContainEqual({ day: today, direction: 'inbound', status: 'WAITING', count: 1 });
      const headers = { authorization: ownIssuer.bearer({ userroles: [PUBLISH, COLLECT] }) };
      expect(outcome(await acme.operate('GET', '/daily-counts', { headers }))).toBe('403 FORBIDDEN');
      expect(outcome(await acme.operate('GET', '/daily-counts', { query: { days: 91 } }))).toBe('400 INVALID_REQUEST');
    });

    test('the overview says what needs attention, and each figure leads to its messages', async () => {
      await open('');
      expect(await textsOf(page.locator('.tiles a'))).toEqual([
        '3 Overdue',
        '0 Unanswered',
        '0 Blocked',
        '1 Rejected',
        '20 Expired',
        '1 Silent partners',
      ]);
      expect(await rowsOf('Partners')).toEqual(['partner-2 ? Silent 0 waiting, 3 overdue never']);
      expect(await page.locator('.bars > div').count()).toBe(14);
      await expectToFit('overview');
      await page.getByText('As a table').press('Enter');
      await expectToFit('overview-table');
      await page.getByRole('row', { name: today }).getByRole('link').last().press('Enter');
      expect(await rowsOf('Messages')).toEqual([expect.stringMatching(/^INV-7 ✕ Rejected to acme order/)]);
      for (const [tile, rows] of Object.entries({ Overdue: 3, Rejected: 1, Expired: 20 })) {
        await open('');
        await page.locator('.tiles').getByRole('link', { name: tile }).click();
        expect(await rowsOf('Messages')).toEqual(Array(rows).fill(expect.stringContaining(tile)));
      }
    });

    test('one box finds by id, reference or partner, and names stay text', async () => {
      await open('');
      await search(` ${uploaded.toUpperCase()} `);
      expect(await rowsOf('Messages')).toEqual([expect.stringContaining('INV-7 • Waiting from acme')]);
      for (const text of ['INV-7', 'acme']) {
        await search(text);
        expect((await rowsOf('Messages')).map((row) => /(from|to) acme/.exec(row)[1])).toEqual(['from', 'to']);
      }
      await search('ACM');
      expect(await textsOf(page.getByText('Partners with such a name'))).toEqual(['Partners with such a name: acme']);
      await search(MARKUP);
      expect(await rowsOf('Messages')).toHaveLength(1);
      await page.getByRole('link', { name: MARKUP }).first().click();
      await page.locator('.facts').getByRole('link', { name: MARKUP }).click();
      await page.getByRole('heading', { name: 'Backlog' }).waitFor();
      expect([await textsOf(page.locator('h1')), await page.locator('main img').count()]).toEqual([
        [`Partner ${MARKUP}`],
        0,
      ]);
    });

    test('filters and pages are in the address, and Back returns to the row', async () => {
      await open('/search');
      await page.getByLabel('Status').selectOption('Downloaded');
      await press('Filter');
      await page.waitForURL(/status=DOWNLOADED/);
      const older = page.getByRole('link', { name: 'Older' });
      await older.waitFor();
      // One row leaves the first page meanwhile, and the second still begins where the first ended.
      await sql(plain.databaseUrl, `UPDATE outbound_message SET status = 'ACKNOWLEDGED' WHERE position = 5`);
      await older.click();
      await page.waitForURL(/status=DOWNLOADED&before=/);
      expect((await rowsOf('Messages')).map((row) => row.split(' ')[0])).toEqual(
        Array.from({ length: 50 }, (_, n) => `r${255 + 5 * n}`),
      );
      await expectToFit('search');
      await page.getByRole('link', { name: 'r450' }).press('Enter');
      await steps();
      await page.goBack();
      expect([
        await textsOf(page.locator('td:focus-within, th:focus-within')),
        await page.evaluate('scrollY > 500'),
      ]).toEqual([['r450'], true]);
    });

    test('the export has every match of both directions, in files of 50,000, and no formula', async () => {
      await sql(
        plain.databaseUrl,
        `INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
           topic_name, sha256, payload, status, tracked)
         SELECT id, gen_random_uuid(), -n, now() - interval '40 days' - n * interval '1 second', now() + interval '1 day', 1,
           'order', 'application/xml', 't', sha256('x'), 'x', 'ACKNOWLEDGED', true
         FROM generate_series(1, 20000) n, mailbox WHERE bp_id = 'partner-1000'`,
      );
      await open('/search');
      const linesAfter = async (button) => {
        const [download] = await Promise.all([page.waitForEvent('download', { timeout: 100_000 }), press(button)]);
        return readFileSync(await download.path(), 'utf8')
          .trimEnd()
          .split('\n');
      };
      const [lines, older] = [await linesAfter('Export to CSV'), await linesAfter('Export the older ones')];
      expect([lines.length, older.length, new Set([...lines, ...older]).size]).toEqual([50_001, 4, 50_004]);
      expect(lines[0]).toMatch(/^\ufeffstoredAt,/);
      expect(lines[1]).toContain(`,outbound,'${MARKUP},`);
      expect(lines[2]).toContain(`,inbound,acme,${uploaded},`);
    });

    test('a message has its timeline, and is erased only after a confirmation', async () => {
      await open(`/outbound/acme/${rejected}`);
      expect(await steps()).toEqual([
        'Published by an application',
        'Downloaded by the partner',
        `Rejected by the partner: ${MARKUP}`,
        'Its payload will expire',
      ]);
      expect(await textsOf(page.locator('main button:visible'))).toEqual(['Extend…', 'Deliver again…', 'Erase…']);
      await expectToFit('message');
      await press('Erase…');
      await expectToFit('confirmation');
      await page.keyboard.press('Enter');
      expect(outcome(await acme.download(rejected))).toBe('200');
      await press('Erase…');
      await press('Erase');
      await page.getByText('Erased', { exact: true }).waitFor();
      expect([(await steps()).slice(2), outcome(await acme.download(rejected))]).toEqual([
        ['Rejected by the partner', 'Erased'],
        '404 MESSAGE_NOT_FOUND',
      ]);
    });

    test('a withdrawal succeeds, or says that it came too late', async () => {
      const [early, late] = [randomUUID(), randomUUID()];
      for (const id of [early, late]) {
        await acme.publish(id, '<secret/>');
        await open(`/outbound/acme/${id}`);
        await press('Withdraw…');
        if (id === late) await acme.download(id);
        await press('Withdraw');
        const said = id === late ? page.getByRole('alert') : page.locator('[role=status]:focus');
        expect(await textsOf(said)).toEqual([
          expect.stringMatching(id === late ? /download/ : /Withdrawn It was taken back/),
        ]);
      }
      expect(await acme.statusOf(early)).toBe('WITHDRAWN');
    });

    test('a message that is erased during its download is not said to have run out of time', async () => {
      const id = randomUUID();
      await acme.upload(id, '<secret/>');
      await sql(plain.databaseUrl, `UPDATE inbound_message SET download_started = true WHERE message_id = '${id}'`);
      await open(`/inbound/${id}`);
      await press('Erase…');
      const held = new Promise((resolve) => page.route(`**/v3/inbound/${id}`, resolve, { times: 1 }));
      await press('Erase');
      const route = await held;
      for (const key of ['Escape', 'Escape']) await page.keyboard.press(key);
      await route.abort();
      expect(await textsOf(page.getByRole('alert'))).toEqual(['The service does not answer.']);
      await press('Erase');
      expect([await textsOf(page.locator('[role=status]:focus')), await steps()]).toEqual([
        ['• Expired, erased It was erased before a download had finished.'],
        ['Uploaded by the partner', 'Erased'],
      ]);
    });

    test('a partner is found among a thousand, suspended and given a quota, and the audit list has it all', async () => {
      await open('/partners');
      expect(await rowsOf('Partners')).toHaveLength(100);
      await expectToFit('partners');
      await page.getByLabel('Silent only').check();
      await press('Filter');
      await page.waitForURL(/silent=on/);
      await page.getByRole('link', { name: 'partner-2' }).click();
      expect((await textsOf(page.locator('.facts')))[0]).toMatch(
        /^Waiting 0 Overdue 3 Size 6\.1 kB Oldest .* Last poll never/,
      );
      expect(await rowsOf('Messages')).toEqual(Array(10).fill(expect.stringContaining('to partner-2')));
      await press('Suspend…');
      await press('Suspend');
      await page.getByRole('button', { name: 'Resume…' }).waitFor();
      await press('Set quota…');
      await page.getByLabel('Quota, such as').fill('2.5 MB');
      await page.keyboard.press('Enter');
      await page.getByText('0 bytes of 2.5 MB used').waitFor();
      expect((await partnerOf(plain, 'partner-2').describe()).json).toMatchObject({
        suspended: true,
        maxInboundBytes: 2_500_000,
      });
      await expectToFit('partner');
      await open('/audit');
      expect((await rowsOf('Audit list')).map((row) => row.split('UTC ')[1])).toEqual([
        'Quota set to 2.5 MB partner-2 operator',
        'Suspended partner-2 operator',
        expect.stringMatching(/^Erased acme .* operator$/),
        expect.stringMatching(/^Withdrawn acme .* operator$/),
        `Erased acme ${rejected} operator`,
      ]);
      await expectToFit('audit');
    });

    test('a view says that it is loading, and can be tried again when the service did not answer', async () => {
      const held = new Promise((resolve) => page.route('**/v3/partners?*', resolve, { times: 1 }));
      await open('/partners');
      const route = await held;
      expect(await textsOf(page.getByRole('status'))).toEqual(['Loading…']);
      await route.abort();
      await press('Try again');
      expect(await rowsOf('Partners')).toHaveLength(100);
    });

    test.each([
      ['has expired', 'expires_at = 1'],
      ['is refused', "access_token += 'x'"],
    ])('when the token %s, signing in again leads back to the view', async (_, change) => {
      await page.evaluate(`for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith('oidc.user'))) {
        const user = JSON.parse(sessionStorage[key]); user.${change}; sessionStorage[key] = JSON.stringify(user) }`);
      await open('/partners/acme');
      expect(await textsOf(page.getByRole('alert'))).toEqual([expect.stringContaining('Your session has ended')]);
      await expectToFit('expired');
      await press('Sign in again');
      expect(await textsOf(page.locator('h1', { hasText: 'acme' }))).toEqual(['Partner acme']);
    });

    test('a sign-in that the issuer refuses can be repeated, and still leads to the view', async () => {
      await press('Sign out');
      await page.getByRole('button', { name: 'Sign in' }).waitFor();
      await open('/partners/acme');
      const refuse = (route) => {
        const state = new URL(route.request().url()).searchParams.get('state');
        return route.fulfill({ status: 303, headers: { location: `${home}?error=access_denied&state=${state}` } });
      };
      await page.route(`${issuer}/auth?*`, refuse, { times: 1 });
      await press('Sign in');
      await press('Sign in again');
      await page.getByRole('heading', { name: 'Backlog' }).waitFor();
      expect(page.url()).toBe(`${home}/partners/acme`);
    });

    test('with scanning off, only a message whose scan failed can be released, and the button says so', async () => {
      await signInWith(OPERATE, UPLOAD);
      await open(`/inbound/${uploaded}`);
      expect(await textsOf(page.locator('main button:visible'))).toEqual(['Extend…', 'Erase…']);
      await sql(
        plain.databaseUrl,
        `UPDATE inbound_message SET scan_status = 'SCAN_FAILED', status = 'BLOCKED' WHERE message_id = '${uploaded}'`,
      );
      await page.reload();
      await press('Release unscanned…');
      await press('Release unscanned');
      await page.getByText('Not scanned').waitFor();
      expect(outcome(await acme.collect(uploaded))).toBe('200');
    });

    test('somebody who is no operator sees nothing', async () => {
      await signInWith(PUBLISH, COLLECT);
      await open('/search');
      expect(await textsOf(page.locator('main', { has: page.getByRole('alert') }))).toEqual([
        `The token lacks the user role ${WATCH} or ${OPERATE}.`,
      ]);
    });
  });
});
