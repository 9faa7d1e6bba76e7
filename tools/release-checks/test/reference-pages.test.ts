import { readFileSync, writeFileSync } from 'node:fs';
import { runService, SERVICES } from './settings-check.js';

const FOLDERS = { 'message-exchange': 'exchange', 'contract-service': 'contracts', 'search-item-host': 'search' };
const TITLES = {
  'message-exchange': 'the exchange',
  'contract-service': 'the contract service',
  'search-item-host': 'the search item host',
};
const NOTE = '<!-- Generated from the source by: UPDATE_DOCS=1 npm test -- reference-pages -->';

const listed = (flags) => SERVICES.map((service) => JSON.parse(runService(service, flags)));
const settings = listed('--list-settings --json');
const row = (...cells) => `| ${cells.join(' | ')} |`;

const KINDS = {
  settings: {
    head: row('Setting', 'Default', 'Meaning'),
    rows: settings.map((all) =>
      all.map(({ name, default: value, required, meaning }) =>
        row(`\`${name.slice('svc.'.length)}\``, required ? 'required' : value ? `\`${value}\`` : 'none', meaning),
      ),
    ),
    own: (title) => `# Settings of ${title}

[Configure a service](../../operation/configure.md) says how to write them. It also takes the
[shared settings](../../operation/reference/settings.md), and has some [fixed limits](limits.md).`,
    shared: `# Shared settings

[Configure a service](../configure.md) says how to write them. [The exchange](../../exchange/reference/settings.md),
[the contract service](../../contracts/reference/settings.md) and [the search item host](../../search/reference/settings.md)
also have settings of their own.`,
  },
  errors: {
    head: row('Status', '`code`', 'Meaning'),
    rows: listed('--list-errors').map((all) =>
      Object.entries(all)
        .sort(([, [one]], [, [other]]) => one - other)
        .map(([code, [status, meaning]]) => row(status, `\`${code}\``, meaning)),
    ),
    own: (title) => `# Errors of ${title}

It also gives the [shared errors](../../operation/reference/errors.md), whose page describes the form of an error.`,
    shared: `# Shared errors

Every error is an RFC 9457 problem document. A program should rely on its \`code\`. Its \`detail\` is for people, and names the
header, parameter or field at fault. A 429 or 503 has \`Retry-After\`, and the same request can be sent again after that time.

[The exchange](../../exchange/reference/errors.md), [the contract service](../../contracts/reference/errors.md) and
[the search item host](../../search/reference/errors.md) also have errors of their own.`,
  },
};

/** A row that several services have stands once, on the shared page. */
function pagesOf([kind, { head, rows, own, shared }]) {
  const tables = new Map();
  for (const line of new Set(rows.flat())) {
    const owners = SERVICES.filter((_, index) => rows[index].includes(line)).join();
    tables.set(owners, `${tables.get(owners) ?? `${head}\n${row('---', '---', '---')}`}\n${line}`);
  }
  const sections = [...tables].flatMap(([owners, table]) => {
    const titles = owners.split(',').map((service) => TITLES[service]);
    return titles.length > 1 ? `## Of ${titles.length === 3 ? 'every service' : titles.join(' and ')}\n\n${table}` : [];
  });
  return [
    [`docs/operation/reference/${kind}.md`, [shared, ...sections]],
    ...SERVICES.map((service) => [
      `docs/${FOLDERS[service]}/reference/${kind}.md`,
      [own(TITLES[service]), tables.get(service)],
    ]),
  ];
}

test.each(Object.entries(KINDS).flatMap(pagesOf))(
  '%s is what the source says; UPDATE_DOCS=1 rewrites it',
  (page, parts) => {
    const text = `${[NOTE, ...parts].join('\n\n')}\n`;
    if (process.env.UPDATE_DOCS && !process.env.CI) writeFileSync(page, text);
    expect(readFileSync(page, 'utf8')).toBe(text);
  },
);

test('every setting says what it means', () => {
  expect(settings.flat().filter(({ meaning }) => !meaning)).toEqual([]);
});

test('a misspelt variable is named by --check-settings, with the setting that was meant', () => {
  const env = {
    SVC_DATASOURCE_URL: 'postgres://db/exchange',
    SVC_SECURITY_OAUTH2_RESOURCESERVER_SYSTEM_NAME: 'depot',
    SVC_SECURITY_OAUTH2_RESOURCESERVER_B2B_GATEWAY_ISSUER: 'https://gateway.example.org',
    SVC_MESSAGEEXCHANGE_MALWARESCAN_ENABLE: 'true',
  };
  expect(runService('message-exchange', '--check-settings', env)).toMatch(
    /_ENABLE is not a setting.* SVC_MESSAGEEXCHANGE_MALWARESCAN_ENABLED/,
  );
});
