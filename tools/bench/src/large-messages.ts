import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram, freePort, megabytesOf, Program, scratchFolder, startS3 } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, startExchange, type Exchange } from './exchange.js';
import { paired, report, type Plan } from './measure.js';
import { startFloor } from './start-floor.js';
import { syncTime } from './sync-time.js';

const SIZE = 200_000_000;

function fileOf(content: Buffer): { folder: string; file: string } {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'payload'), content, { flush: true });
  return { folder, file: join(folder, 'payload') };
}

/** In MB/s, by curl's own clock. */
async function curl(url: string, ...flags: string[]): Promise<number> {
  const { stdout } = await promisify(execFile)('curl', [
    '-sSf',
    '-o',
    '/dev/null',
    '-w',
    '%{time_total} %{size_upload} %{size_download}',
    ...flags,
    url,
  ]);
  const [seconds = NaN, ...sizes] = stdout.split(' ').map(Number);
  return Math.max(...sizes) / 1e6 / seconds;
}

function clientOf({
  service,
  partnerToken,
  applicationToken,
}: Exchange): Record<'upload' | 'download', (id: string, ...more: string[]) => Promise<number>> {
  const headers = [
    `authorization: ${partnerToken(0)}`,
    'bp-id: p0',
    'message-type: t',
    'content-type: application/xml',
  ].flatMap((header) => ['-H', header]);
  return {
    upload: (id, file = '', api = PARTNER_API) => curl(`${service.url}${api}/${id}`, '-T', file, ...headers),
    download: (id) => curl(`${service.url}${INTERNAL_API}/${id}`, '-H', `authorization: ${applicationToken}`),
  };
}

async function startNginx(root: string): Promise<string> {
  const address = `127.0.0.1:${await freePort()}`;
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path ${root}/temp;`)
    .join(' ');
  const http = `http { access_log off; sendfile on; tcp_nopush on; ${temporary} server { listen ${address}; root ${root}; } }`;
  writeFileSync(join(root, 'nginx.conf'), `daemon off; master_process off; pid ${root}/pid; events {} ${http}`);
  const nginx = new Program('nginx', [findProgram('nginx') ?? 'nginx', '-e', 'stderr', '-c', join(root, 'nginx.conf')]);
  await nginx.until(() => fetch(`http://${address}/pid`).catch(() => undefined));
  return `http://${address}`;
}

export async function transfers({ rounds }: Plan): Promise<void> {
  const [{ folder, file }, exchange, id] = [fileOf(randomBytes(SIZE)), await startExchange(), randomUUID()];
  const [{ upload, download }, floor, nginx] = [
    clientOf(exchange),
    await startFloor(exchange.databaseUrl),
    await startNginx(folder),
  ];
  await upload(id, file);
  report(
    '200 MB download, beside nginx',
    'MB/s',
    await paired(
      3 * rounds,
      () => download(id),
      () => curl(`${nginx}/payload`),
    ),
  );
  report(
    '200 MB upload, beside bare Node',
    'MB/s',
    await paired(
      rounds,
      () => upload(randomUUID(), file),
      () => curl(`${floor.url}/file`, '-T', file),
    ),
    await syncTime(),
  );
  report(
    '200 MB download, beside bare Node that hashes it',
    'MB/s',
    await paired(
      3 * rounds,
      () => download(id),
      () => curl(`${floor.url}/file`),
    ),
  );
}

/** Each case gets a new process, which first carries one small message. */
export async function memory(): Promise<void> {
  const xml = (open: string, close: string): string =>
    fileOf(Buffer.from(open + 'x'.repeat(SIZE - open.length - close.length) + close)).file;
  const [random, small, v3] = [
    fileOf(randomBytes(SIZE)).file,
    fileOf(Buffer.from(`<a>${'x'.repeat(100_000)}</a>`)).file,
    '/api/partner/v3/messages',
  ];
  const inS3 = { 'messageexchange.storage.s3': (await startS3()).settings };
  const cases: [string, string, number, string, Record<string, unknown>?][] = [
    ['One 200 MB payload, in and out', random, 1, PARTNER_API],
    ['The same as V3 XML that is one text', xml('<a>', '</a>'), 1, v3],
    ['The same as V3 XML that is one CDATA section', xml('<a><![CDATA[', ']]></a>'), 1, v3],
    ['Ten at once, on files', random, 10, PARTNER_API],
    ['Ten at once, on S3', random, 10, PARTNER_API, inS3],
  ];
  for (const [work, file, count, api, settings] of cases) {
    const exchange = await startExchange(settings);
    const { upload, download } = clientOf(exchange);
    const carry = (payload: string, id = randomUUID()): Promise<number> =>
      upload(id, payload, api).then(() => download(id));
    await carry(small);
    const { pid } = exchange.service.program;
    const before = megabytesOf(pid, 'VmRSS');
    await Promise.all(Array.from({ length: count }, () => carry(file)));
    const peak = megabytesOf(pid, 'VmHWM');
    console.log(
      `${work}: peak ${Math.round(peak)} MB, ${Math.round(peak - before)} MB more than before, ${(peak / before).toFixed(2)}x`,
    );
    await exchange.service.program.stop();
  }
}
