import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { localToken, startStack } from '@waypost/local-stack';
import { eventually, scratchFolder, send, writeFiles } from '@waypost/testing';
import { waypost } from './waypost.js';

const { exchange, access } = await startStack(undefined, {
  'messageexchange.message-types': [{ name: 'brief', retention: '1s' }],
  'messageexchange.sweep-interval': '1s',
});
const as = async (client) => {
  const env = { WAYPOST_EXCHANGE_URL: exchange.url, WAYPOST_TOKEN: await localToken(access, client) };
  return Object.assign((...args) => waypost(args, env, '<a/>'), { authorization: `Bearer ${env.WAYPOST_TOKEN}` });
};
const [application, operator] = [await as('application'), await as('operator')];
const XML = ['--type', 't', '--content-type', 'application/xml'];
const publish = async (bpId, ...flags) =>
  (await application('publish', '-', '--bp-id', bpId, '--topic', 't', ...XML, ...flags)).stdout.trim();
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const statusOf = async (id) => JSON.parse((await operator('status', id, '--json')).stdout).status;

test('publish --wait ends once receive --acknowledge has the file', async () => {
  const [bpId, id] = [randomUUID(), randomUUID()];
  const publishing = application('publish', '-', '--bp-id', bpId, '--topic', 't', ...XML, '--id', id, '--wait');
  await eventually('it is stored', async () => (await operator('status', id)).code === 0);
  await (
    await as({ bpId })
  )('receive', '--bp-id', bpId, '--into', scratchFolder(), '--acknowledge');
  expect(await publishing).toMatchObject({ code: 0, stdout: `${id}\nACKNOWLEDGED\n` });
});

test('send --wait says no with the reason of a rejection, which the partner can also look up', async () => {
  const [bpId, id] = [randomUUID(), randomUUID()];
  const partner = await as({ bpId });
  const sending = partner('send', '-', '--bp-id', bpId, ...XML, '--id', id, '--wait');
  const call = {
    method: 'PUT',
    headers: { authorization: application.authorization },
    body: '{"outcome":"REJECTED","reason":"No total"}',
  };
  await eventually(
    'it is rejected',
    async () => (await send(`${exchange.url}/api/internal/v3/messages/${id}/receipt`, call)).status === 204,
  );
  expect(await sending).toMatchObject({ code: 1, stdout: `${id}\nREJECTED: No total\n` });
  expect((await partner('status', id, '--bp-id', bpId)).stdout).toMatch(/^reason +No total$/m);
  expect(await partner('status', id)).toMatchObject({ code: 4, stderr: expect.stringContaining('must give --bp-id') });
});

test('a file that cannot be put in place is not acknowledged, until the next run has finished it', async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  const [partner, id] = [await as({ bpId }), await publish(bpId)];
  const receive = () => partner('receive', '--bp-id', bpId, '--into', into, '--acknowledge');
  mkdirSync(join(into, `${id}.xml/in-the-way`), { recursive: true });
  expect([(await receive()).code, await statusOf(id)]).toEqual([6, 'DOWNLOADED']);
  rmSync(join(into, `${id}.xml`), { recursive: true });
  expect([(await receive()).code, await statusOf(id), readdirSync(into).sort()]).toEqual([
    0,
    'ACKNOWLEDGED',
    ['.waypost', `${id}.xml`],
  ]);
});

test('withdraw takes a message back, and is refused after its download', async () => {
  const bpId = randomUUID();
  const [early, late] = [await publish(bpId), await publish(bpId)];
  expect([(await application('withdraw', early, '--bp-id', bpId)).code, await statusOf(early)]).toEqual([
    0,
    'WITHDRAWN',
  ]);
  await (
    await as({ bpId })
  )('receive', '--bp-id', bpId, '--into', scratchFolder());
  expect(await operator('withdraw', late, '--bp-id', bpId)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('ALREADY_DELIVERED'),
  });
});

describe('find', () => {
  const bpId = randomUUID();
  let published, uploaded;
  beforeAll(async () => {
    published = await publish(bpId, '--reference', '=SUM(1,"2")');
    uploaded = (await (await as({ bpId }))('send', '-', '--bp-id', bpId, ...XML)).stdout.trim();
  });
  const find = (...flags) => operator('find', '--bp-id', bpId, ...flags);

  test('prints both directions as a table, newest first', async () => {
    expect(
      (await find()).stdout
        .trim()
        .split('\n')
        .map((line) => line.split(/ +/).slice(1)),
    ).toEqual([
      ['DIRECTION', 'PARTNER', 'ID', 'TYPE', 'STATUS', 'REFERENCE'],
      ['inbound', bpId, uploaded, 't', 'WAITING'],
      ['outbound', bpId, published, 't', 'WAITING', '=SUM(1,"2")'],
    ]);
  });

  test('prints CSV in which a formula is text', async () => {
    const [header, row] = (await find('--csv', '--topic', 't', '--status', 'waiting')).stdout.split('\n');
    expect([header.startsWith('storedAt,direction,'), row]).toEqual([
      true,
      expect.stringContaining(`,WAITING,"'=SUM(1,""2"")",`),
    ]);
  });

  test('finds by a part of a reference', async () => {
    expect(JSON.parse((await find('sum(1', '--json')).stdout).messageId).toBe(published);
  });

  test('stops at a whole reference, unless it is told to look inside', async () => {
    const other = randomUUID();
    for (const reference of ['INV-7', 'INV-77']) await publish(other, '--reference', reference);
    const lines = async (...flags) =>
      (await operator('find', 'INV-7', '--bp-id', other, '--json', ...flags)).stdout.trim().split('\n');
    expect([(await lines()).length, (await lines('--inside')).length]).toEqual([1, 2]);
  });

  test('saves an Excel workbook', async () => {
    const file = join(scratchFolder(), 'found.xlsx');
    expect((await find('--xlsx', file)).stdout).toBe(`Saved 2 in ${file}.\n`);
    expect(readFileSync(file, 'latin1')).toMatch(/^PK.*xl\/sharedStrings\.xml/s);
  });

  test('says when the limit hides some', async () => {
    const { stdout, stderr } = await find('--json', '--limit', '1');
    expect([JSON.parse(stdout).messageId, stderr]).toEqual([uploaded, expect.stringContaining('Raise --limit')]);
  });
});

test('partners lists them, and suspends one and sets and lifts its quota', async () => {
  const bpId = randomUUID();
  await publish(bpId);
  const change = async (...flags) => JSON.parse((await operator('partners', bpId, '--json', ...flags)).stdout);
  expect(await change('--suspend', '--quota', '5')).toMatchObject({ suspended: true, maxInboundBytes: 5 });
  expect((await operator('partners')).stdout).toMatch(new RegExp(`^${bpId} +1 +0 +4 +\\S+Z +- +- +true +5$`, 'm'));
  expect(await change()).toMatchObject({ suspended: true, maxInboundBytes: 5 });
  const { suspended, maxInboundBytes } = await change('--resume', '--no-quota');
  expect([suspended, maxInboundBytes]).toEqual([false, undefined]);
});

test('partners describes, limits and closes a partner, which only --closed then lists', async () => {
  const bpId = randomUUID();
  const change = async (...flags) => JSON.parse((await operator('partners', bpId, '--json', ...flags)).stdout);
  await change('--name', 'Müller AG', '--contact', 'edi@example.org', '--type', 'a', '--type', 'b', '--close');
  expect((await operator('partners')).stdout).not.toContain(bpId);
  expect((await operator('partners', '--closed')).stdout).toMatch(
    new RegExp(`^${bpId} .* true +a,b +Müller AG +edi@example.org$`, 'm'),
  );
  const { name, contact, messageTypes, closed } = await change('--no-contact', '--any-type', '--reopen');
  expect([name, contact, messageTypes, closed]).toEqual(['Müller AG', undefined, undefined, false]);
});

test('send --wait gives up after its --timeout, and says that the message is stored', async () => {
  const bpId = randomUUID();
  const { code, stdout, stderr } = await (
    await as({ bpId })
  )('send', '-', '--bp-id', bpId, ...XML, '--wait', '--timeout', '1');
  expect([code, stderr]).toEqual([5, expect.stringContaining(`waypost status ${stdout.trim()}`)]);
});

test('a filter that is given twice is refused', async () => {
  expect(
    await application('receive', '--inbound', '--type', 'a', '--type', 'b', '--into', scratchFolder()),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--type is given as a and as b'),
  });
});

test('receive --unanswered into a new folder takes only what has no receipt', async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  const partner = await as({ bpId });
  await publish(bpId);
  await partner('receive', '--bp-id', bpId, '--into', scratchFolder(), '--acknowledge');
  const open = await publish(bpId);
  await partner('receive', '--bp-id', bpId, '--into', into, '--unanswered');
  expect(readdirSync(into).sort()).toEqual(['.waypost', `${open}.xml`]);
});

test('receive --inbound tells once of an upload that has expired uncollected', async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  const sent = await (
    await as({ bpId })
  )('send', '-', '--bp-id', bpId, '--type', 'brief', '--content-type', 'application/xml');
  const id = sent.stdout.trim();
  await eventually('it has expired', async () => (await statusOf(id)) === 'EXPIRED');
  const receive = async () => (await application('receive', '--inbound', '--bp-id', bpId, '--into', into)).stderr;
  expect([await receive(), await receive()]).toEqual([expect.stringMatching(`^${id} is passed over: .* expired`), '']);
});

test('extend moves the expiry', async () => {
  const id = await publish(randomUUID());
  const { stdout } = await operator('extend', id, '--until', '2099-01-31', '--json');
  expect(JSON.parse(stdout).expiresAt).toBe('2099-01-31T00:00:00.000Z');
});

test('redeliver makes a copy, which find shows with its original and its name', async () => {
  const bpId = randomUUID();
  const id = await publish(bpId, '--name', 'a.xml');
  const copy = (await application('redeliver', id, '--bp-id', bpId)).stdout.trim();
  expect((await operator('find', '--id', copy)).stdout).toMatch(
    new RegExp(`FILE +COPY OF\n.* WAITING +a.xml +${id}\n$`),
  );
});

test('erase takes no guess between messages of one id', async () => {
  const [one, other, id] = [randomUUID(), randomUUID(), randomUUID()];
  for (const bpId of [one, other]) await publish(bpId, '--id', id);
  expect(await operator('erase', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`--outbound --bp-id ${one}`),
  });
  await operator('erase', id, '--bp-id', one);
  const { stdout } = await operator('find', '--id', id, '--json');
  expect(linesOf(stdout).map(({ bpId, status }) => [bpId, status])).toEqual([
    [other, 'WAITING'],
    [one, 'WITHDRAWN'],
  ]);
});

describe('evidence', () => {
  const [bpId, folder] = [randomUUID(), scratchFolder()];
  const [statement, keys, document] = ['statement', 'keys.json', 'document.xml'].map((name) => join(folder, name));
  const EVENTS = /Z +STORED +application\n.*Z +DOWNLOADED .*\n.*Z +ACKNOWLEDGED /;
  let id, partner;
  beforeAll(async () => {
    [id, partner] = [await publish(bpId), await as({ bpId })];
    await partner('receive', '--bp-id', bpId, '--into', folder, '--acknowledge');
    writeFiles(folder, {
      statement: (await operator('evidence', id, '--save-keys', keys)).stdout,
      'document.xml': '<a/>',
    });
  });
  const offline = (file, ...flags) =>
    waypost(['verify', file, '--keys', keys, ...flags], { WAYPOST_EXCHANGE_URL: 'none' });

  test('is verified offline, and tells who did what and that the digest was confirmed', async () => {
    const { code, stdout } = await offline(statement, '--document', document);
    expect([code, stdout, stdout]).toEqual([
      0,
      expect.stringMatching(EVENTS),
      expect.stringMatching(/^digestConfirmed +true$/m),
    ]);
  });

  test('has the events that status shows', async () => {
    expect((await operator('status', id)).stdout).toMatch(EVENTS);
  });

  test('is a no for another document', async () => {
    expect(await offline(statement, '--document', keys)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('another document'),
    });
  });

  test('is a no once it is changed', async () => {
    const [head, payload, signature] = readFileSync(statement, 'utf8').split('.');
    const changed = Buffer.from(payload, 'base64url').toString().replaceAll('ACKNOWLEDGED', 'REJECTED');
    writeFiles(folder, { changed: [head, Buffer.from(changed).toString('base64url'), signature].join('.') });
    expect(await offline(join(folder, 'changed'))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('has been changed'),
    });
  });

  test("is given to a partner for both directions, and verified with the exchange's keys", async () => {
    const uploaded = (await partner('send', '-', '--bp-id', bpId, ...XML)).stdout.trim();
    const directions = [];
    for (const each of [id, uploaded]) {
      writeFiles(folder, { own: (await partner('evidence', each, '--bp-id', bpId)).stdout });
      directions.push(
        JSON.parse((await waypost(['verify', join(folder, 'own'), '--json', '--url', exchange.url])).stdout).direction,
      );
    }
    expect(directions).toEqual(['outbound', 'inbound']);
  });
});

describe('audit', () => {
  test('lists by its filters, one entry a line with --json', async () => {
    const bpId = randomUUID();
    const id = await publish(bpId);
    await operator('erase', id, '--bp-id', bpId, '--outbound');
    await operator('partners', bpId, '--quota', '7');
    expect((await operator('audit', '--bp-id', bpId)).stdout).toMatch(
      /\n.* QUOTA_SET +operator .* maxInboundBytes=7\n.* ERASED .*\n$/,
    );
    const filters = ['--id', id, '--subject', 'operator', '--from', '2020-01-01', '--to', '2099-01-01'];
    expect(linesOf((await operator('audit', '--json', ...filters)).stdout)).toMatchObject([
      { action: 'ERASED', messageId: id },
    ]);
  });

  test('--restore applies the logged entries from its time on, and names what is too late', async () => {
    const [bpId, folder] = [randomUUID(), scratchFolder()];
    const delivered = await publish(bpId);
    await (
      await as({ bpId })
    )('receive', '--bp-id', bpId, '--into', folder);
    const [kept, revived] = [await publish(bpId), await publish(bpId)];
    const logged = (day, action, messageId) =>
      JSON.stringify({
        msg: 'audit',
        entry: { at: `2025-01-0${day}T00:00:00.000Z`, action, subject: 's', bpId, direction: 'outbound', messageId },
      });
    const lines = [
      logged(1, 'ERASED', kept),
      logged(2, 'UNHEARD_OF', kept),
      logged(3, 'WITHDRAWN', delivered),
      logged(4, 'ERASED', revived),
    ];
    writeFiles(folder, { log: [...lines, '{"msg":"request"}', ...lines].join('\n') });
    expect(await operator('audit', '--restore', join(folder, 'log'), '--from', '2025-01-02')).toEqual({
      code: 3,
      stderr: expect.stringContaining('UNHEARD_OF at 2025-01-02'),
      stdout: expect.stringMatching(
        `^TOO_LATE: WITHDRAWN .*${delivered}.*\n.*: 3. Applied: 1. Only noted: 0. Too late: 1. Refused: 1.\n$`,
      ),
    });
    expect([await statusOf(kept), await statusOf(revived)]).toEqual(['WAITING', 'WITHDRAWN']);
  });
});
