import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { mavenDependencies, preparePython, scratchFolder, WORKSPACE, writeFiles } from '@waypost/testing';
import { gateway, partnerOf, POLL, startExchange, UPLOAD, XML } from './exchange.js';

const TYPES = [XML, 'application/json', 'application/pdf'];
const exchange = await startExchange({ '.api.media-types': TYPES });
const run = async (program, args, env) =>
  (await promisify(execFile)(program, args, { env: { ...process.env, ...env } })).stdout;

/** As the README of each example has it. */
async function generate(...flags) {
  const [jars, folder] = [await mavenDependencies('openapi-generator'), scratchFolder()];
  const generator = ['-XX:TieredStopAtLevel=1', '-jar', join(jars, readdirSync(jars)[0])];
  await run('java', [...generator, 'generate', '-i', `${exchange.url}/v3/api-docs/partner`, '-o', folder, ...flags]);
  return folder;
}

const EXAMPLES = {
  async Java() {
    const folder = await generate('-g', 'java', '-p', 'openApiNullable=false');
    const classPath = ['-cp', [folder, join(await mavenDependencies('okhttp-client'), '*')].join(delimiter)];
    const example = `${WORKSPACE}examples/partner-java/Partner.java`;
    await run('javac', [
      ...classPath,
      '-encoding',
      'UTF-8',
      '-sourcepath',
      join(folder, 'src/main/java'),
      '-d',
      folder,
      example,
    ]);
    return (args, env) => run('java', [...classPath, 'Partner', ...args], env);
  },
  async Python() {
    const [python, folder] = [await preparePython(), await generate('-g', 'python')];
    return (args, env) =>
      run(python, [`${WORKSPACE}examples/partner-python/partner.py`, ...args], { ...env, PYTHONPATH: folder });
  },
};

test.each(Object.keys(EXAMPLES))(
  'the %s example uploads a PDF as one, and takes and acknowledges each message once',
  async (language) => {
    const [example, partner, folder] = [await EXAMPLES[language](), partnerOf(exchange), scratchFolder()];
    const pdf = Buffer.concat([Buffer.from('%PDF-1.7\n'), randomBytes(200_000)]);
    writeFiles(folder, { 'invoice.pdf': pdf });
    const payloads = [Buffer.from('<größe/>', 'latin1'), Buffer.from('{ "a": 1.0 }'), pdf];
    const ids = payloads.map(() => randomUUID());
    for (const [index, id] of ids.entries())
      await partner.publish(id, payloads[index], { headers: { 'content-type': TYPES[index] } });

    const token = gateway.bearer({ bproles: { [partner.bpId]: [UPLOAD, POLL] } }).slice('Bearer '.length);
    const args = [partner.bpId, join(folder, 'invoice.pdf'), join(folder, 'inbox')];
    const uploaded = await partner.collect(
      (await example(args, { WAYPOST_EXCHANGE_URL: exchange.url, WAYPOST_TOKEN: token })).trim(),
    );
    expect([uploaded.headers['content-type'], uploaded.bytes.equals(pdf)]).toEqual(['application/pdf', true]);
    expect(ids.map((id, index) => readFileSync(join(folder, 'inbox', id)).equals(payloads[index]))).toEqual([
      true,
      true,
      true,
    ]);
    expect(await Promise.all(ids.map(partner.statusOf))).toEqual(ids.map(() => 'ACKNOWLEDGED'));
  },
);
