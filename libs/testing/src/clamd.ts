import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { findProgram, freePort, Program, scratchFolder, WORKSPACE } from '@waypost/local-stack';

/** Harmless text that the only signature of the test scanner matches. */
export const THREAT = 'waypost-test-signature';

export interface TestClamd {
  program: Program;
  settings: { host: string; port: number };
}

/** A real clamd under the shipped configuration, apart from where it listens and what it knows. */
export async function startClamd(port?: number, overrides: Record<string, string> = {}): Promise<TestClamd> {
  const folder = scratchFolder();
  const settings = { host: '127.0.0.1', port: port ?? (await freePort()) };
  writeFileSync(join(folder, 'test.ndb'), `Waypost.Test:0:*:${Buffer.from(THREAT).toString('hex')}\n`);
  const local = {
    TCPAddr: settings.host,
    TCPSocket: String(settings.port),
    DatabaseDirectory: folder,
    TemporaryDirectory: folder,
    ...overrides,
  };
  const shipped = readFileSync(join(WORKSPACE, 'docker/clamd.conf'), 'utf8').split('\n');
  const kept = shipped.filter(
    (line) => !Object.keys(local).includes(line.split(' ', 1)[0] ?? '') && !/^(User|LocalSocket) /.test(line),
  );
  writeFileSync(
    join(folder, 'clamd.conf'),
    [...kept, ...Object.entries(local).map((entry) => entry.join(' ')), ''].join('\n'),
  );
  const program = new Program('clamd', [findProgram('clamd') ?? 'clamd', '-c', join(folder, 'clamd.conf')], {
    stopSignal: 'SIGKILL',
  });
  await program.until(() => answers(settings));
  return { program, settings };
}

function answers(address: TestClamd['settings']): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(address).on('error', () => resolve(false));
    socket
      .on('data', () => resolve(true))
      .on('close', () => resolve(false))
      .write('zPING\0');
  });
}
