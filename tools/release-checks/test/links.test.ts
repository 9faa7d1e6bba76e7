import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const pages = execFileSync('git', ['ls-files', '-co', '--exclude-standard', '*.md'], { encoding: 'utf8' })
  .split('\n')
  .filter((page) => existsSync(page));
const proseOf = (page) => readFileSync(page, 'utf8').replace(/^ *```.*?^ *```/gms, '');

/** As GitHub names them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([written, path, anchor]) => ({
    written,
    anchor,
    target: path ? join(dirname(page), path) : page,
  }));
}

test('every link leads to a file, and to a heading in it', () => {
  const isSound = ({ target, anchor }) => existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  const broken = pages.flatMap((page) =>
    linksOf(page).flatMap((link) => (isSound(link) ? [] : `${page}: ${link.written}`)),
  );
  expect(broken).toEqual([]);
});

test('every page of the manual is in the list of its folder', () => {
  const listed = pages
    .filter((page) => page.endsWith('README.md'))
    .flatMap((page) => linksOf(page).map(({ target }) => target));
  const manual = pages.filter((page) => page.startsWith('docs/'));
  expect([manual.length > 0, manual.filter((page) => !listed.includes(page))]).toEqual([true, []]);
});
