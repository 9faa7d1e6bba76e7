import { spawnSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eventFiles, scratchFolder, TestRegistry, writeFiles } from '@waypost/testing';
import { COMMAND } from './waypost.js';

const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [join(folder, path), content]));
const order = (type) => eventFiles('Order', { '1.0.0': `${type} id;` });
const PUBLISHED = { ...order('int'), ...eventFiles('Refund', { '1.0.0': 'int id;' }) };
const CAUGHT = { status: 1, stdout: expect.stringMatching(/has changed[^]*1 problem.*Compared 2 published/) };

/** A repository whose registry is in the folder `types`. */
const repository = (more = {}) => new TestRegistry(scratchFolder(), { ...below('types', PUBLISHED), ...more });
const edit = (registry) => writeFiles(registry, order('string'));

function check(cwd, folder, env = {}) {
  const args = [COMMAND[1], 'registry', 'check', folder, '--base', 'main'];
  return spawnSync(COMMAND[0], args, { cwd, env: { PATH: process.env.PATH, ...env }, encoding: 'utf8' });
}

describe('a changed published schema is caught', () => {
  test('by a pre-commit hook in a linked worktree', () => {
    const [main, linked, hooks] = [repository(), join(scratchFolder(), 'linked'), scratchFolder()];
    main.git('worktree', 'add', '-b', 'change', linked);
    writeFiles(hooks, { 'pre-commit': `#!/bin/sh\nexec '${COMMAND.join("' '")}' registry check types --base main` });
    spawnSync('chmod', ['+x', join(hooks, 'pre-commit')]);
    edit(join(linked, 'types'));
    const commit = () => main.git('-C', linked, '-c', `core.hooksPath=${hooks}`, 'commit', '--all', '--message=Edit');
    expect(commit).toThrow(/has changed[^]*Compared 2 published/);
  });

  test.each(['schemas [new]', '.'])('when the folder is renamed to %s in the same change', (name) => {
    const { folder } = repository();
    writeFiles(join(folder, name), { ...PUBLISHED, ...order('string') });
    renameSync(join(folder, 'types'), join(scratchFolder(), 'gone'));
    expect(check(folder, name)).toMatchObject(CAUGHT);
  });

  test('in a working tree whose repository lies elsewhere', () => {
    const [{ folder }, GIT_DIR] = [repository(), join(scratchFolder(), 'store.git')];
    renameSync(join(folder, '.git'), GIT_DIR);
    edit(join(folder, 'types'));
    expect(check(folder, 'types', { GIT_DIR, GIT_WORK_TREE: '.' })).toMatchObject(CAUGHT);
  });

  test('in a repository within the one whose hook runs', () => {
    const outer = new TestRegistry(scratchFolder());
    edit(new TestRegistry(join(outer.folder, 'types'), PUBLISHED).folder);
    expect(check(outer.folder, 'types', { GIT_DIR: '.git', GIT_INDEX_FILE: '.git/index' })).toMatchObject(CAUGHT);
  });

  test('through a link to the folder', () => {
    const [{ folder }, elsewhere] = [repository(), scratchFolder()];
    symlinkSync(edit(join(folder, 'types')), join(elsewhere, 'link'));
    expect(check(elsewhere, 'link')).toMatchObject(CAUGHT);
  });

  test('in a sparse checkout, where what is left out does not count as removed', () => {
    const registry = repository();
    registry.git('sparse-checkout', 'set', 'types/descriptor/shop/event/order');
    edit(join(registry.folder, 'types'));
    expect(check(registry.folder, 'types')).toMatchObject(CAUGHT);
  });
});

test('a new registry beside another passes, and says that nothing was compared', () => {
  const { folder } = repository();
  writeFiles(join(folder, 'second'), order('string'));
  const { status, stdout } = check(folder, 'second');
  expect([status, stdout]).toEqual([0, expect.stringContaining('Nothing was compared')]);
  expect(stdout).not.toContain('No problems');
});

test('a folder that may have been either of two registries is no pass', () => {
  const { folder } = repository(below('more', PUBLISHED));
  renameSync(join(folder, 'types'), join(folder, 'merged'));
  renameSync(join(folder, 'more'), join(scratchFolder(), 'gone'));
  expect(check(folder, 'merged')).toMatchObject({ status: 2, stderr: expect.stringContaining('more/ or types/') });
});

test('a base of which git lacks a file is no pass', () => {
  const registry = repository();
  const blob = registry.git('rev-parse', 'main:types/descriptor/shop/event/order/Order.json');
  rmSync(join(registry.folder, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  edit(join(registry.folder, 'types'));
  expect(check(registry.folder, 'types')).toMatchObject({ status: 2, stderr: expect.stringContaining('lacks files') });
});
