import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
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
import { mavenDependencies } from './maven.js';
import { makeCertificate } from './tls.js';

const START_SECONDS = 280;
/** The security plugin's own first user. */
const ADMIN = `Basic ${btoa('admin:admin')}`;

export interface TestOpenSearch {
  url: string;
  program: () => Program;
  /** After it was stopped, with its data. */
  start: () => Promise<void>;
  call: (method: string, path: string, json?: object) => Promise<Answer>;
}

/** One node from conda-forge's package, which has its own JDK. It refuses to run as root. */
export async function startOpenSearch({ secured = false } = {}): Promise<TestOpenSearch> {
  const installed = join(realpathSync(findProgram('opensearch') ?? 'opensearch'), '../..');
  const [folder, port, jdk] = [scratchFolder(), await freePort(), join(installed, '../../lib/jvm')];
  const [config, url] = [join(folder, 'config'), `http://127.0.0.1:${port}`];
  // The node gets a home of its own, since plugins can be nowhere else.
  for (const part of ['bin', 'config']) cpSync(join(installed, part), join(folder, part), { recursive: true });
  for (const part of ['agent', 'lib', 'modules']) symlinkSync(join(installed, part), join(folder, part));
  mkdirSync(join(folder, 'plugins'));
  const options = join(config, 'jvm.options');
  writeFileSync(options, readFileSync(options, 'utf8').replaceAll('logs/', `${folder}/`));
  for (const path of [folder, config]) handOver(path);
  const env = {
    PATH: process.env.PATH,
    OPENSEARCH_JAVA_HOME: jdk,
    OPENSEARCH_TMPDIR: folder,
    OPENSEARCH_JAVA_OPTS: '-Xms512m -Xmx512m',
  };
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'path.logs': folder,
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...(secured && (await addSecurityPlugin(folder, jdk))),
  };
  const command = [join(folder, 'bin/opensearch'), ...Object.entries(settings).map((pair) => `-E${pair.join('=')}`)];
  const headers = { 'content-type': 'application/json', authorization: secured ? ADMIN : undefined };
  const call: TestOpenSearch['call'] = (method, path, json) =>
    send(url + path, { method, headers, body: json && JSON.stringify(json) });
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

/** Gives the plugin's settings. The plugin is one minor version behind the node, so it is marked as fitting any 3.x. */
async function addSecurityPlugin(home: string, jdk: string): Promise<object> {
  const [fetched, plugin] = [await mavenDependencies('opensearch-security'), join(home, 'plugins/opensearch-security')];
  mkdirSync(plugin);
  execFileSync(join(jdk, 'bin/jar'), ['xf', join(fetched, ...readdirSync(fetched))], { cwd: plugin });
  const descriptor = join(plugin, 'plugin-descriptor.properties');
  const fitting = 'dependencies={ opensearch: "^3.4.0" }';
  writeFileSync(descriptor, readFileSync(descriptor, 'utf8').replace(/^opensearch\.version=.*/m, fitting));
  cpSync(join(plugin, 'config'), join(home, 'config/opensearch-security'), { recursive: true });
  for (const [name, file] of Object.entries({ ...makeCertificate() })) {
    cpSync(file, join(home, 'config', name));
    handOver(join(home, 'config', name));
  }
  return {
    'plugins.security.ssl.transport.pemcert_filepath': 'certFile',
    'plugins.security.ssl.transport.pemtrustedcas_filepath': 'certFile',
    'plugins.security.ssl.transport.pemkey_filepath': 'keyFile',
    'plugins.security.allow_default_init_securityindex': true,
    'plugins.security.restapi.roles_enabled': 'all_access',
  };
}
