import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { findProgram, stopAll } from '@waypost/testing';
import { contracts } from './contracts.js';
import { databaseCost } from './database-cost.js';
import { filters } from './filters.js';
import { indexing } from './indexing.js';
import { memory, transfers } from './large-messages.js';
import { life } from './life.js';
import type { Plan } from './measure.js';
import { nats } from './nats.js';
import { contractNeighbours } from './neighbours/contracts.js';
import { exchangeNeighbours } from './neighbours/exchange.js';
import { searchNeighbours } from './neighbours/search.js';
import { rabbitmq } from './rabbitmq.js';
import { resumable } from './resumable.js';
import { changes, search } from './search.js';
import { bulkWrites, hostedSearches } from './searching.js';
import { besideRelease, smallMessages } from './small-messages.js';
import { lifeWithTeams, teamFeed } from './teams.js';
import { lifeWithTraces } from './tracing.js';
import { searches, textSearch } from './tracking.js';
import { upgrade } from './upgrade.js';
import { idle, waiting } from './waiting.js';
import { xml } from './xml.js';

const options = { rounds: { type: 'string', default: '5' }, seconds: { type: 'string', default: '3' } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const plan = { rounds: Number(values.rounds), seconds: Number(values.seconds) };
const wanted = (name: string): boolean => positionals.length === 0 || positionals.includes(name);

const BENCHMARKS: [names: string[], programs: string[], run: (plan: Plan) => Promise<void>][] = [
  [['poll', 'mix', 'publish', 'upload', 'one-partner'], ['wrk'], () => smallMessages(plan, wanted)],
  [['life'], ['wrk'], life],
  [['team-life'], ['wrk'], lifeWithTeams],
  [['tracing'], ['wrk'], lifeWithTraces],
  [['team-feed'], [], teamFeed],
  [['release'], ['wrk'], besideRelease],
  [['database-cost'], ['wrk'], databaseCost],
  [['transfers'], ['curl', 'nginx'], transfers],
  [['resumable'], [], resumable],
  [['waiting'], [], waiting],
  [['filters'], ['wrk'], filters],
  [['xml'], [], xml],
  [['exchange-neighbours'], ['minio'], exchangeNeighbours],
  [['contract-neighbours'], ['git'], contractNeighbours],
  [['search-neighbours'], [], searchNeighbours],
  [['searches'], [], searches],
  [['text-search'], [], textSearch],
  [['upgrade'], [], upgrade],
  [['nats'], ['wrk', 'nats-server'], nats],
  [['rabbitmq'], ['wrk', 'epmd', 'rabbitmq-server'], rabbitmq],
  [['memory'], ['curl', 'minio'], memory],
  [['idle'], ['kcat'], idle],
  [['contracts'], ['git'], contracts],
  [['search'], [], search],
  [['changes'], [], changes],
  [['bulk-writes'], [], bulkWrites],
  [['hosted-searches'], ['opensearch'], hostedSearches],
  [['indexing'], ['opensearch'], indexing],
];

const known = BENCHMARKS.flatMap(([names]) => names);
if (positionals.some((name) => !known.includes(name)) || !(plan.rounds >= 1 && plan.seconds >= 1)) {
  console.error(`Usage: npm run bench -- [--rounds N] [--seconds N] [${known.join('] [')}]`);
  process.exit(2);
}

console.log(
  `${cpus().length} x ${cpus()[0]?.model ?? ''}, Node ${process.version}; ${plan.rounds} rounds of ${plan.seconds} s`,
);
for (const [names, programs, run] of BENCHMARKS.filter(([offered]) => offered.some(wanted))) {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length > 0) console.log(`Skipping ${names.join(', ')}: ${missing.join(' and ')} not found on PATH.`);
  else await run(plan).finally(stopAll);
}
process.exit(0);
