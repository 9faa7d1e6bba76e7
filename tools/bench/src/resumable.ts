import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder, startBadLink, WORKSPACE, writeFiles } from '@waypost/testing';
import { z } from 'zod';
import { startExchange } from './exchange.js';
import { median, millisecondsOf, paired, report, type Plan } from './measure.js';

const SIZE = 200_000_000;
const CUT_AFTER = 20_000_000;

const stored = z.object({ sha256: z.string() });

/** Both sides are the built command. `publish` never resumes, so it is the ordinary upload. */
export async function resumable({ rounds }: Plan): Promise<void> {
  const [{ service, partnerToken, applicationToken }, folder, payload] = [
    await startExchange(),
    scratchFolder(),
    randomBytes(SIZE),
  ];
  writeFiles(folder, { 'payload.xml': payload });
  const waypost = async (url: string, token: string, ...args: string[]): Promise<string> => {
    const env = { WAYPOST_EXCHANGE_URL: url, WAYPOST_TOKEN: token, WAYPOST_STATE_DIR: folder };
    const command = [join(WORKSPACE, 'dist/tools/cli/main.js'), ...args, '--bp-id', 'p0'];
    return (await promisify(execFile)(process.execPath, command, { env })).stdout.trim();
  };
  const file = [join(folder, 'payload.xml'), '--type', 't'];
  const send = (url: string): Promise<string> => waypost(url, partnerToken(0), 'send', ...file);
  const publish = (): Promise<string> => waypost(service.url, applicationToken, 'publish', ...file, '--topic', 't');
  const speedOf = async (work: () => Promise<string>): Promise<number> => SIZE / 1000 / (await millisecondsOf(work));

  report(
    '200 MB resumable upload, beside an ordinary one',
    'MB/s',
    await paired(
      rounds,
      () => speedOf(() => send(service.url)),
      () => speedOf(publish),
    ),
  );

  const shares: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const link = await startBadLink(service.url, CUT_AFTER);
    const status = await waypost(service.url, applicationToken, 'status', await send(link.url), '--json');
    if (stored.parse(JSON.parse(status)).sha256 !== createHash('sha256').update(payload).digest('hex'))
      throw new Error('Other bytes have arrived.');
    shares.push(link.sent / SIZE);
  }
  console.log(
    `200 MB through a link that is cut after every 20 MB: ${median(shares).toFixed(3)}x that is sent (at most ${Math.max(...shares).toFixed(3)}x)`,
  );
}
