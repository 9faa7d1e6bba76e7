import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startStack, stopAll } from '@waypost/local-stack';
import { has, scratchFolder, startOpenSearch, WORKSPACE } from '@waypost/testing';

const END = '-- end of block --';

/** Each `sh` block, with the `text` block right after it. A block marked `sh setup` starts things, which the test does itself. */
function stepsOf(page) {
  const blocks = readFileSync(page, 'utf8').matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?/gms);
  return [...blocks].map(([, commands, output = '']) => ({ commands, output }));
}

/** In a shown line, `…` stands for any text. */
function patternOf(line) {
  const parts = line.split('…').map((part) =>
    part
      .trim()
      .replace(/[^\w\s]/g, '\\$&')
      .replace(/\s+/g, '\\s+'),
  );
  return new RegExp(parts.join('.*'));
}

/** Runs a page's blocks in one shell, beside a new local stack, and gives what each has printed. */
async function follow(steps) {
  const [cwd, bin] = [scratchFolder(), scratchFolder()];
  for (const name of ['dist', 'docs', 'examples', 'k8s']) symlinkSync(join(WORKSPACE, name), join(cwd, name));
  writeFileSync(join(bin, 'waypost'), `#!/bin/sh\nexec node ${WORKSPACE}dist/tools/cli/main.js "$@"\n`, {
    mode: 0o755,
  });
  const { exchange, contracts, searchItems } = await startStack({ folder: join(cwd, '.waypost') });
  const urls = [exchange.url, contracts.url, searchItems.url];
  const script = steps
    .map(({ commands }) => `${commands}echo; echo '${END}'\n`)
    .join('')
    .replace(/http:\/\/127\.0\.0\.1:808([0-2])/g, (_, n) => urls[n]);
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: cwd,
    WAYPOST_EXCHANGE_URL: urls[0],
    WAYPOST_CONTRACTS_URL: urls[1],
    WAYPOST_SEARCH_URL: urls[2],
  };
  const shell = spawn('bash', ['-e', '-c', `exec 2>&1\n${script}`], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const [printed, [code]] = await Promise.all([text(shell.stdout), once(shell, 'exit')]);
  return { code, outputs: printed.split(END) };
}

// A reader's stack has a PostgreSQL of its own.
delete process.env.SVC_DATASOURCE_URL;
afterEach(() => {
  delete process.env.SVC_SEARCHITEM_OPENSEARCH_URL;
  return stopAll();
});

for (const [page, ...programs] of [
  ['README.md'],
  ['docs/exchange/tutorial.md'],
  ['docs/contracts/tutorial.md'],
  ['docs/search/tutorial.md', 'opensearch'],
  ['docs/operation/tutorial.md', 'kubectl'],
]) {
  (has(page, 'curl', ...programs) ? test : test.skip)(
    `the commands of ${page} work, and print what it shows`,
    async () => {
      if (programs.includes('opensearch')) process.env.SVC_SEARCHITEM_OPENSEARCH_URL = (await startOpenSearch()).url;
      const steps = stepsOf(page);
      const { code, outputs } = await follow(steps);
      expect(code === 0 ? '' : `${steps[outputs.length - 1].commands}\nfailed:\n${outputs.at(-1)}`).toBe('');
      expect(steps.some(({ output }) => output)).toBe(true);
      for (const [index, { output }] of steps.entries())
        for (const line of output.split('\n').filter(Boolean)) expect(outputs[index]).toMatch(patternOf(line));
    },
    300_000,
  );
}
