import { sql } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, PARTNERS, startExchange, type Exchange } from './exchange.js';
import { paired, report, type Plan } from './measure.js';
import { KIB } from './small-messages.js';
import { startFloor } from './start-floor.js';
import { syncTime } from './sync-time.js';
import { NEW_ID, nextRun, rawRequest, secondsEach, type Load } from './wrk.js';

const MESSAGES = 15_000;
/** wrk ends with some requests unanswered, so each step leaves out the last messages of the one before. */
const MARGIN = 200;

type Life = Record<'publish' | 'download' | 'receipt' | 'walBytes', number>;

/** The seconds that each step takes for one message, and what all three write to the log of the database. */
export async function lifeOn(exchange: Exchange, server: Load['server'] = exchange.service): Promise<Life> {
  const [run, start] = [nextRun(), (await sql(exchange.databaseUrl, 'SELECT pg_current_wal_lsn() AS lsn'))[0]?.lsn];
  const step = (
    count: number,
    line: (partner: number) => string,
    headers: Record<string, string>,
    body?: string,
  ): Promise<number> => {
    const requests = Array.from({ length: PARTNERS }, (_, partner) =>
      rawRequest(
        line(partner),
        { authorization: exchange.partnerToken(partner), 'bp-id': `p${partner}`, ...headers },
        body,
      ),
    );
    return secondsEach({ server, requests }, run, count);
  };
  const described = {
    'message-type': 'order',
    'content-type': 'application/xml',
    'partner-external-reference': `INV-${run}`,
  };
  const publish = await step(
    MESSAGES,
    (partner) => `PUT ${INTERNAL_API}/${NEW_ID}?topicName=t&groupId=g${partner}`,
    { ...described, authorization: exchange.applicationToken },
    KIB,
  );
  const download = await step(MESSAGES - MARGIN, () => `GET ${PARTNER_API}/${NEW_ID}?first`, { accept: '*/*' });
  const receipt = await step(
    MESSAGES - 2 * MARGIN,
    () => `PUT ${PARTNER_API}/${NEW_ID}/receipt`,
    { 'content-type': 'application/json' },
    '{"outcome":"ACKNOWLEDGED"}',
  );
  const [written] = await sql(exchange.databaseUrl, 'SELECT pg_current_wal_lsn() - $1 AS bytes', [start]);
  return { publish, download, receipt, walBytes: Number(written?.bytes) / MESSAGES };
}

export const livesPerSecond = ({ publish, download, receipt }: Life): number => 1 / (publish + download + receipt);

export async function life({ rounds }: Plan): Promise<void> {
  const exchange = await startExchange();
  const floor = await startFloor(exchange.databaseUrl);
  const pairs = await paired(
    rounds,
    () => lifeOn(exchange),
    () => lifeOn(exchange, floor),
  );
  const figures = (of: (side: Life) => number): [number, number][] => pairs.map(([ours, bare]) => [of(ours), of(bare)]);
  report("A message's whole life, beside the floor", 'lives/s', figures(livesPerSecond), await syncTime());
  for (const step of ['publish', 'download', 'receipt'] as const)
    report(
      `Its ${step}`,
      'requests/s',
      figures((side) => 1 / side[step]),
    );
  report(
    'Its WAL',
    'bytes',
    figures(({ walBytes }) => walBytes),
  );
}
