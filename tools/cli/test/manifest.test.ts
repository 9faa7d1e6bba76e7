import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { scratchFolder, writeFiles } from '@waypost/testing';
import { application, partner } from './stack.js';
import { waypost } from './waypost.js';

function publish(lines, encode = (text) => text) {
  const folder = scratchFolder();
  const text = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n');
  writeFiles(folder, { 'manifest.jsonl': encode(`${text}\r\n`), 'payloads/a.xml': '<a/>', 'payloads/b.zip': 'b' });
  return waypost(['publish', '--manifest', join(folder, 'manifest.jsonl')], application);
}

const linesFor = (bpId, count) =>
  Array.from({ length: count }, () => ({
    messageId: randomUUID(),
    bpId,
    topicName: 'n',
    messageType: 't',
    file: 'payloads/a.xml',
  }));

async function received(bpId, cursor) {
  const into = scratchFolder();
  const source = `/api/partner/v4/messages ${JSON.stringify({ 'bp-id': bpId })}`;
  if (cursor) writeFiles(into, { '.waypost/cursor.json': JSON.stringify({ source, cursor }) });
  const { stdout } = await waypost(['--json', 'receive', '--bp-id', bpId, '--into', into], partner(bpId));
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
const idsOf = (messages) => messages.map(({ messageId }) => messageId);

test("after a move, a partner's cursor from the old hub gives exactly the messages that it had not taken", async () => {
  const lines = linesFor(randomUUID(), 30);
  const described = { groupId: 'g', partnerTopic: 'Zürich', partnerExternalReference: 'r', metadata: { a: 'b' } };
  Object.assign(lines[29], described, { contentType: 'text/csv', fileName: null });
  expect((await publish(lines, (text) => Buffer.from(`\ufeff${text}`, 'utf16le'))).code).toBe(0);
  const taken = await received(lines[0].bpId, lines[11].messageId);
  expect(idsOf(taken)).toEqual(idsOf(lines.slice(12)));
  expect(taken.at(-1)).toMatchObject({ ...described, contentType: 'text/csv' });
});

test('a refusal stops the run at its line, and a second run keeps the order', async () => {
  const lines = linesFor(randomUUID(), 4);
  const stopped = await publish(lines.with(2, { ...lines[2], file: 'payloads/b.zip' }));
  expect([stopped.code, stopped.stderr]).toEqual([3, expect.stringMatching(/line 3: .*MEDIA_TYPE_NOT_ACCEPTED/)]);
  expect(idsOf(await received(lines[0].bpId))).toEqual(idsOf(lines.slice(0, 2)));
  expect((await publish(lines)).code).toBe(0);
  expect(idsOf(await received(lines[0].bpId))).toEqual(idsOf(lines));
});

test.each([
  [(line) => ({ ...line, topic: 'n' }), 'it has the unknown key topic'],
  [(line) => ({ ...line, bpId: 4711 }), 'bpId must be text'],
  [(line) => ({ ...line, file: 'payloads/c.xml' }), 'c.xml is no file'],
  [(line) => ({ ...line, groupId: 'a\nb' }), 'groupId holds a control character'],
  [(_, first) => first, 'an earlier line has this messageId'],
  [() => '[', 'each line must be one JSON object'],
])('a wrong line publishes nothing: %#', async (spoil, cause) => {
  const [first, second] = linesFor(randomUUID(), 2);
  const { code, stderr } = await publish([first, spoil(second, first)]);
  expect([code, stderr, await received(first.bpId)]).toEqual([2, expect.stringMatching(`line 2: .*${cause}`), []]);
});

test('padded and empty fields of an export are read like clean ones', async () => {
  const [line] = linesFor(randomUUID(), 1);
  const padded = {
    messageId: `${line.messageId} `,
    topicName: ' n  ',
    groupId: 'g ',
    partnerTopic: '  ',
    metadata: {},
  };
  expect((await publish([{ ...line, ...padded }])).code).toBe(0);
  const { stdout } = await waypost(['status', line.messageId, '--json'], application);
  const { topicName, groupId, partnerTopic } = JSON.parse(stdout);
  expect([topicName, groupId, partnerTopic]).toEqual(['n', 'g', undefined]);
});
