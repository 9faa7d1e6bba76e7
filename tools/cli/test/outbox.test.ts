import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { freePort, Program, scratchFolder, send, writeFiles } from '@waypost/testing';
import { application, authorization, exchange, filesIn, partner, uploadsOf } from './stack.js';
import { COMMAND, waypost } from './waypost.js';

function outbox(files) {
  const [folder, bpId] = [scratchFolder(), randomUUID()];
  writeFiles(folder, files);
  const args = ['send', folder, '--bp-id', bpId, '--type', 't', '--settle', '1'];
  return {
    folder,
    bpId,
    args,
    run: (more = [], env = {}) => waypost([...args, ...more], { ...partner(bpId), ...env }),
  };
}

async function collected(bpId) {
  const into = scratchFolder();
  await waypost(['receive', '--inbound', '--keep-names', '--bp-id', bpId, '--into', into], application);
  return Object.fromEntries(filesIn(into).map((name) => [name, readFileSync(join(into, name), 'utf8')]));
}

test('files go oldest first and keep their names, and what is no complete document stays', async () => {
  const left = { '.hidden': 'x', '~$report.docx': 'x', 'big.pdf.filepart': 'x', 'Thumbs.db': 'x', 'empty.xml': '' };
  const { folder, bpId, run } = outbox({
    'a.xml': 'new',
    'Müller & Co; 100%.pdf': 'old',
    'folder/b.xml': 'x',
    ...left,
  });
  utimesSync(join(folder, 'Müller & Co; 100%.pdf'), 1, 1);
  symlinkSync('a.xml', join(folder, 'link.xml'));
  const { code, stderr } = await run();
  expect([code, stderr]).toEqual([0, expect.stringMatching(/link.xml is not sent yet[^]*empty.xml is not sent yet/)]);
  expect((await uploadsOf(bpId)).map(({ contentType }) => contentType)).toEqual(['application/pdf', 'application/xml']);
  expect(await collected(bpId)).toEqual({ 'a.xml': 'new', 'Müller & Co; 100%.pdf': 'old' });
  expect(filesIn(folder).sort()).toEqual([...Object.keys(left), 'folder', 'link.xml', 'sent'].sort());
});

test('with --follow, a file waits while its writer has it open, and a name may come again', async () => {
  const { folder, bpId, args } = outbox({});
  const writer = openSync(join(folder, 'daily.csv'), 'w');
  writeSync(writer, 'half');
  const follower = new Program('send', [...COMMAND, ...args, '--follow'], { env: partner(bpId) });
  await follower.until(() => follower.output.includes('it is still being written'));
  writeSync(writer, ' and half');
  closeSync(writer);
  await follower.until(() => existsSync(join(folder, 'sent/daily.csv')));
  expect((await waypost(args, partner(bpId))).stderr).toContain('Another process');
  writeFiles(folder, { 'daily.csv': 'next day' });
  await follower.until(() => filesIn(join(folder, 'sent')).length === 2);
  await follower.stop();
  const second = `daily.${(await uploadsOf(bpId))[1].messageId}.csv`;
  expect(await collected(bpId)).toEqual({ 'daily.csv': 'half and half', [second]: 'next day' });
  expect(filesIn(join(folder, 'sent')).sort()).toEqual([second, 'daily.csv'].sort());
});

test('a file that is refused goes to failed/ with its reason', async () => {
  const { folder, bpId, run } = outbox({ 'a.zip': 'x', 'b.xml': 'y' });
  expect((await run()).code).toBe(3);
  expect([readdirSync(join(folder, 'failed')), await collected(bpId)]).toEqual([
    ['.reasons.jsonl', 'a.zip'],
    { 'b.xml': 'y' },
  ]);
  const reason = JSON.parse(readFileSync(join(folder, 'failed/.reasons.jsonl'), 'utf8'));
  expect(reason).toMatchObject({ name: 'a.zip', error: 'MEDIA_TYPE_NOT_ACCEPTED' });
});

test('an outage or wrong credentials fail no file, and it keeps its id and its partner for the next run', async () => {
  const { folder, bpId, run } = outbox({ 'a.xml': 'a', 'b.xml': 'b' });
  const down = await run(['--retries', '0', '--url', `http://127.0.0.1:${await freePort()}`]);
  const refused = await run([], { WAYPOST_CLIENT_SECRET: 'wrong' });
  const [id] = readdirSync(join(folder, '.waypost/sending'));
  expect([down.code, refused.code, refused.stderr, filesIn(folder)]).toEqual([
    5,
    4,
    expect.stringContaining(id),
    ['b.xml'],
  ]);
  const elsewhere = await run(['--bp-id', 'other'], partner('other'));
  expect([elsewhere.code, elsewhere.stderr]).toEqual([2, expect.stringContaining(`is left from send --bp-id ${bpId}`)]);
  expect((await run()).code).toBe(0);
  expect((await uploadsOf(bpId)).map(({ messageId }) => messageId)).toEqual([id, expect.any(String)]);
});

test('a file that was stored just before a kill is not stored again', async () => {
  const id = randomUUID();
  const { folder, bpId, run } = outbox({ [`.waypost/sending/${id}/a.xml`]: 'a', 'a.xml': 'another' });
  writeFiles(folder, { [`.waypost/sending/${id}/.destination`]: `send --bp-id ${bpId} --type t` });
  await waypost(
    ['send', join(folder, `.waypost/sending/${id}/a.xml`), '--id', id, '--bp-id', bpId, '--type', 't'],
    partner(bpId),
  );
  await run();
  expect(Object.values(await collected(bpId)).sort()).toEqual(['a', 'another']);
});

test("a sender's name can neither hide a file, nor replace one, nor touch the cursor", async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  writeFiles(into, { 'mine.txt': 'mine' });
  const ids = [];
  for (const name of ['.waypost', '../.profile', '-rf', 'mine.txt']) {
    ids.push(randomUUID());
    const headers = {
      authorization,
      'bp-id': bpId,
      'message-type': 't',
      'content-type': 'text/csv',
      'content-disposition': `a; filename="${name}"`,
    };
    await send(`${exchange.url}/api/internal/v3/messages/${ids.at(-1)}`, {
      method: 'PUT',
      query: { topicName: 't' },
      headers,
      body: name,
    });
  }
  await waypost(['receive', '--keep-names', '--bp-id', bpId, '--into', into], partner(bpId));
  expect(filesIn(into).sort()).toEqual(['_-rf', '_.profile', '_.waypost', `mine.${ids[3]}.txt`, 'mine.txt'].sort());
  expect(readFileSync(join(into, 'mine.txt'), 'utf8')).toBe('mine');
});

test.each([
  ['sent is a file', (folder) => writeFiles(folder, { sent: 'x' })],
  ['failed is a file', (folder) => writeFiles(folder, { failed: 'x' })],
  ['sent is a link that leads nowhere', (folder) => symlinkSync('unmounted/sent', join(folder, 'sent'))],
])('nothing is sent while %s', async (fault, spoil) => {
  const { folder, bpId, run } = outbox({ 'a.xml': 'a' });
  spoil(folder);
  expect([await run(), await uploadsOf(bpId)]).toMatchObject([{ code: 2, stderr: expect.stringContaining(fault) }, []]);
});
