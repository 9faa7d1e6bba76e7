import { cpSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  findProgram,
  freePort,
  handOver,
  POSTGRES_USER,
  Program,
  scratchFolder,
} from '@waypost/local-stack';
import { send, type Answer } from './http.js';

const START_SECONDS = 280;

export interface TestOpenSearch {
  url: string;
  program: () => Program;
  /** After it was stopped, with its data. */
  start: () => Promise<void>;
  call: (method: string, path: string, json?: object) => Promise<Answer>;
}

/** One node from conda-forge's package, which has its own JDK and no security plugin. It refuses to run as root. */
export async function startOpenSearch(): Promise<TestOpenSearch> {
  const home = join(realpathSync(findProgram('opensearch') ?? 'opensearch'), '../..');
  const [folder, port] = [scratchFolder(), await freePort()];
  const [config, url] = [join(folder, 'config'), `http://127.0.0.1:${port}`];
  mkdirSync(join(home, 'plugins'), { recursive: true });
  cpSync(join(home, 'config'), config, { recursive: true });
  const options = join(config, 'jvm.options');
  writeFileSync(options, readFileSync(options, 'utf8').replaceAll('logs/', `${folder}/`));
  for (const path of [folder, config]) handOver(path);
  const env = {
    PATH: process.env.PATH,
    OPENSEARCH_JAVA_HOME: join(home, '../../lib/jvm'),
    OPENSEARCH_PATH_CONF: config,
    OPENSEARCH_TMPDIR: folder,
    OPENSEARCH_JAVA_OPTS: '-Xms512m -Xmx512m',
  };
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'path.data': join(folder, 'data'),
    'path.logs': folder,
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  const command = [join(home, 'bin/opensearch'), ...Object.entries(settings).map((pair) => `-E${pair.join('=')}`)];
  const call: TestOpenSearch['call'] = (method, path, json) =>
    send(url + path, { method, headers: { 'content-type': 'application/json' }, body: json && JSON.stringify(json) });
  let program: Program;
  const start = async (): Promise<void> => {
    program = new Program('OpenSearch', command, { ...POSTGRES_USER, env, cwd: folder, stopSignal: 'SIGKILL' });
    const isReady = async (): Promise<boolean> => {
      if (!program.running) throw new Error(`OpenSearch ended while it was starting:\n${program.output.slice(-4000)}`);
      return (await call('GET', '/_cluster/health?wait_for_status=yellow').catch(() => undefined))?.status === 200;
    };
    await eventually('OpenSearch is ready', isReady, START_SECONDS);
  };
  await start();
  return { url, program: () => program, start, call };
}
