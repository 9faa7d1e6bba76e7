import { join } from 'node:path';
import { freePort, Program, scratchFolder } from '@waypost/local-stack';
import { writeFiles } from './write-files.js';

export interface TestHttpProxy {
  /** Host and port. Its one user is `clerk`, with the password `open-sesame`. */
  address: string;
  /** Where each tunnel that it was asked for leads, in order. */
  tunnels: () => string[];
}

/** A forward proxy, as a company has one. */
export async function startTinyproxy(): Promise<TestHttpProxy> {
  const [folder, port] = [scratchFolder(), await freePort()];
  writeFiles(folder, { conf: `Listen 127.0.0.1\nPort ${port}\nLogLevel Info\nBasicAuth clerk open-sesame\n` });
  const program = new Program('tinyproxy', ['tinyproxy', '-d', '-c', join(folder, 'conf')], { stopSignal: 'SIGKILL' });
  await program.until(() => program.output.includes('Accepting connections'));
  return { address: `127.0.0.1:${port}`, tunnels: () => program.output.match(/(?<=: CONNECT )\S+/g) ?? [] };
}
