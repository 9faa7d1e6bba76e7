import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { expectValidSettings, SERVICES } from './settings-check.js';

const listed = readFileSync('docker/.env.example', 'utf8').match(/^\w+(?==)/gm);
const filledIn = readFileSync('docker/compose.yaml', 'utf8').replace(/\$\{(\w+):\?\}/g, (reference, name) => {
  if (!listed.includes(name)) throw new Error(`${reference} is not in .env.example.`);
  return /ISSUER|URL/.test(name) ? `https://example.org/${name}` : 'sample';
});
const { services } = parse(filledIn, { merge: true });

test.each(SERVICES)('the compose file gives %s valid settings, its Dockerfile and a read-only root', (service) => {
  const { environment, build, read_only } = services[service];
  expectValidSettings(service, environment);
  expect([existsSync(build.dockerfile), read_only]).toEqual([true, true]);
});
