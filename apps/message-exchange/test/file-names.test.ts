import { randomUUID } from 'node:crypto';
import { sql } from '@waypost/testing';
import { parse } from 'content-disposition';
import fc from 'fast-check';
import { dispositionOf, fileNameOf } from '../src/api/transfer/file-names.js';
import { BINARY, outcome, partnerOf, startExchange, V3 } from './exchange.js';

const exchange = await startExchange();
const partner = partnerOf(exchange);
const named = (disposition, more) => ({ headers: { 'content-disposition': disposition, ...more } });
const offered = ({ headers }) => parse(headers['content-disposition']).parameters.filename;

test.each([
  ['attachment; filename="invoice 7.pdf"', 'invoice 7.pdf'],
  [`attachment; filename="x"; filename*=UTF-8''%E2%82%AC%20%25.pdf`, '€ %.pdf'],
  ['attachment; filename="../../etc/passwd"', 'passwd'],
  ['attachment; filename=C:\\out\\a.xml', 'a.xml'],
  [`attachment; filename*=UTF-8''a%0D%0A%00%E2%80%AEb.xml`, 'a____b.xml'],
  [`attachment; filename*=UTF-8''${'%C3%A4'.repeat(300)}.xml`, `${'ä'.repeat(125)}.xml`],
])('%s gives the receiver a plain name, in both directions', async (disposition, name) => {
  const id = randomUUID();
  await Promise.all([
    partner.publish(id, '<a/>', named(disposition)),
    partner.upload(id, '<a/>', { base: V3, ...named(disposition) }),
  ]);
  expect([offered(await partner.download(id)), offered(await partner.collect(id))]).toEqual([name, name]);
});

test.each([
  [undefined, 'application/xml; charset=utf-8', 'xml'],
  ['attachment; filename=".."', BINARY, 'bin'],
  ['";;=', 'text/html', 'html'],
])('with %s, a download of %s is offered under its id', async (disposition, type, extension) => {
  const id = randomUUID();
  await partner.publish(id, 'a', named(disposition, { 'content-type': type }));
  expect(offered(await partner.download(id))).toBe(`${id}.${extension}`);
});

// Not over HTTP, since Node's client encodes this header a second time.
test.each(['utf8', 'latin1'])('a name in plain %s is read as it was meant', (encoding) => {
  const header = Buffer.from('inline; filename="Müller.pdf"', encoding).toString('latin1');
  expect(fileNameOf({ headers: { 'content-disposition': header } })).toBe('Müller.pdf');
});

test('any header gives a name without a path that can be offered again as it is, or none', () => {
  const scraps = fc.constantFrom(
    '/',
    '\\',
    '"',
    '..',
    '%2F',
    '%00',
    '%F0%9F%98%80',
    'é',
    ';',
    ' ',
    'a'.repeat(90),
    '.x',
    '%41',
  );
  const header = fc.tuple(fc.constantFrom('a; filename=', 'a; filename="', "a; filename*=utf-8''"), fc.array(scraps));
  const property = fc.property(header, ([start, rest]) => {
    const fileName = fileNameOf({ headers: { 'content-disposition': start + rest.join('') } });
    if (fileName === undefined) return;
    expect([/[/\\\p{Cc}]/u.test(fileName), Buffer.byteLength(fileName) <= 255]).toEqual([false, true]);
    expect(offered({ headers: { 'content-disposition': dispositionOf({ fileName }) } })).toBe(fileName);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test('a repetition keeps the first name, and an erasure takes it', async () => {
  const id = randomUUID();
  for (const name of ['first', 'second'])
    expect((await partner.publish(id, 'a', named(`a; filename=${name}`))).status).toBe(201);
  expect(offered(await partner.download(id))).toBe('first');
  await partner.erase('outbound', id);
  const rows = await sql(exchange.databaseUrl, 'SELECT file_name FROM outbound_message WHERE message_id = $1', [id]);
  expect(rows).toEqual([{ file_name: null }]);
});

test('a poll has sizes and times only when it asks for details, also beyond its first piece', async () => {
  const own = partnerOf(exchange);
  await Promise.all(Array.from({ length: 40 }, () => own.publish(randomUUID(), 'abc')));
  const [plain, detailed] = await Promise.all([own.poll(), own.poll({ query: { details: 'true' } })]);
  const last = plain.json.messages.at(-1);
  const { storedAt, expiresAt } = (await own.status(last.messageId)).json;
  expect(Object.keys(last)).toEqual(['messageId', 'messageType', 'contentType']);
  expect(detailed.json.messages[39]).toEqual({ ...last, size: 3, storedAt, expiresAt });
  expect(outcome(await own.poll({ query: { details: 'perhaps' } }))).toBe('400 INVALID_REQUEST');
});
