import { tellRemarks } from '../contracts/verdicts.js';
import { table } from '../output.js';
import type { Fit } from './deployed-fit.js';
import type { Notice } from './notices.js';
import { nameOfRetirement, type Retirement } from './retirements.js';
import type { Finding } from './rules.js';

export interface Report {
  passed: boolean;
  base: string;
  messageTypes: number;
  comparedVersions: number;
  findings: Finding[];
  notices: Notice[];
  retired: Retirement[];
  environment?: string;
  newVersions: { messageType: string; version: string; compatibilityMode?: string; deployed?: Fit[] }[];
}

/** Keeps a comment on a pull request below the 65,536 characters that GitHub takes. */
const MAX_MARKDOWN_ROWS = 40;
const MAX_CELL_CHARACTERS = 600;

function headlineOf({ base, findings, messageTypes, comparedVersions, newVersions }: Report): string {
  const scope = `${messageTypes} message type(s), with ${newVersions.length} new version(s)`;
  const compared = `Compared ${comparedVersions} published version(s) with commit ${base.slice(0, 7)}.`;
  if (findings.length > 0) return `${findings.length} problem(s) in ${scope}. ${compared}`;
  if (comparedVersions > 0) return `No problems in ${scope}. ${compared}`;
  return `${compared} Nothing was compared, so check the folder and --base unless the registry is new. It has ${scope}.`;
}

function remarksOf({ notices, retired }: Report): { code: string; message: string }[] {
  const retirements = retired.map((one) => ({ code: 'RETIRED', message: `${nameOfRetirement(one)} is removed.` }));
  return [...retirements, ...notices];
}

function newVersionRows({ newVersions, environment }: Report): string[][] {
  const rows = newVersions.flatMap(({ messageType, version, compatibilityMode = '', deployed }) => {
    const fits = deployed?.map(({ appName, appVersion, role, topic, messageTypeVersion, fits }) => [
      `${appName} ${appVersion}, ${role.toLowerCase()} of ${messageTypeVersion} on ${topic}`,
      fits === undefined ? 'unknown' : fits ? 'yes' : 'no',
    ]);
    const cells = fits?.length === 0 ? [['nothing', '']] : (fits ?? [[]]);
    return cells.map((fit) => [`${messageType} ${version}`, compatibilityMode, ...fit]);
  });
  const head = ['New version', 'Mode', ...(environment ? [`Deployed in ${environment}`, 'Fits'] : [])];
  return rows.length > 0 ? [head, ...rows] : [];
}

export function asText(report: Report): string {
  const findings = report.findings.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  const notices = tellRemarks('Notice', remarksOf(report));
  return [table(newVersionRows(report)), notices.join('\n'), findings.join('\n'), headlineOf(report)]
    .filter(Boolean)
    .join('\n\n');
}

export function asMarkdown(report: Report): string {
  const findings = report.findings.map(({ file, line, message }) => [`${file}:${line}`, message]);
  const notices = remarksOf(report).map(({ message }) => [message]);
  const tables = [
    findings.length > 0 ? [['Place', 'Problem'], ...findings] : [],
    newVersionRows(report),
    notices.length > 0 ? [['Notice'], ...notices] : [],
  ];
  const title = `### Registry check: ${report.passed ? 'passed' : 'failed'}`;
  return [title, headlineOf(report), ...tables.map(markdownTable)].filter(Boolean).join('\n\n');
}

function markdownTable([head, ...rows]: string[][]): string {
  if (!head) return '';
  const lineOf = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const [titles = [], ...shown] = [head, ...rows.slice(0, MAX_MARKDOWN_ROWS)].map((row) => row.map(asCell));
  const rest = rows.length > MAX_MARKDOWN_ROWS ? `\n\nThere are ${rows.length - MAX_MARKDOWN_ROWS} more rows.` : '';
  return [titles, head.map(() => '---'), ...shown].map(lineOf).join('\n') + rest;
}

/** The text comes from a pull request, and must not become markup. */
function asCell(text: string): string {
  return text
    .slice(0, MAX_CELL_CHARACTERS)
    .replace(/[\\`*_[\]<>|~&#@$!]/g, '\\$&')
    .replace(/\s+/g, ' ');
}
