// `npm version` runs this, once it has changed package.json. It writes that version wherever the old one is repeated.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const { npm_old_version: old = '', npm_new_version: version = '' } = process.env;
if (!old || !version) throw new Error('Run this through npm version.');

const PLACES = ['libs/*/package.json', 'tools/cli/client/package.json', 'k8s', 'docker', 'docs/*.md', '.ci/images'];
const OURS = String.raw`(?<=^  "version": "|@waypost/[\w-]+": "|waypost/[\w$-]+:|newTag: |waypost-[a-z-]*)`;
const mention = new RegExp(`${OURS}${old.replaceAll('.', '\\.')}(?!\\d)`, 'gm');

for (const file of execFileSync('git', ['ls-files', ...PLACES], { encoding: 'utf8' })
  .trim()
  .split('\n')) {
  const text = readFileSync(file, 'utf8');
  const changed = text.replace(mention, version);
  if (changed === text) continue;
  writeFileSync(file, changed);
  execFileSync('git', ['add', file]);
}
