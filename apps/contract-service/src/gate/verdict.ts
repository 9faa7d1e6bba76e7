import { PARTS } from '@waypost/registry';
import { z } from 'zod';
import { interaction } from './interaction.js';
import { STANDINGS } from './situation.js';

export const incompatibility = z.object({
  incompatibilityType: z.string(),
  message: z.string(),
  location: z.string(),
  part: z.enum(PARTS),
});

const WARNINGS = [
  'UNKNOWN_ENVIRONMENT',
  'UNKNOWN_APP',
  'UNKNOWN_COUNTERPART',
  'BACKLOG_UNREADABLE',
  'LAST_PRODUCER_REMOVED',
  'TYPE_MOVED',
  'MESSAGES_UNREAD',
  'CONTRACT_REPLACED',
  'KEY_CHANGED',
] as const;
/** These are a no in any check. */
const REFUSALS = ['INCOMPATIBLE', 'UNKNOWN_CONTRACTS'] as const;
const findingCode = z.enum([...REFUSALS, ...WARNINGS]);
export type FindingCode = z.output<typeof findingCode>;

const warning = z.object({ code: z.enum(WARNINGS), message: z.string() });
export type Warning = z.output<typeof warning>;

export function isWarning<Found extends { code: FindingCode }>(found: Found): found is Found & Pick<Warning, 'code'> {
  return WARNINGS.some((code) => code === found.code);
}

const notice = z.object({ code: z.enum(['SIMILAR_TOPIC', 'DECODER_DEFECT']), message: z.string() });
export type Notice = z.output<typeof notice>;
export const notices = z.array(notice).describe('What is worth a look. A notice never blocks.');

export const conflict = z.object({
  source: interaction,
  target: interaction,
  schemaIncompatibilities: z.array(incompatibility),
});
export type Conflict = z.output<typeof conflict>;

export const finding = z.object({ code: findingCode, message: z.string() });
const excused = finding.extend(conflict.partial().shape);
export type Excused = z.output<typeof excused>;

export const verdict = z.object({
  compatible: z.boolean(),
  message: z.string(),
  interactions: z.array(interaction).describe('The deployed and the reserved counterparts.'),
  incompatibilities: z.array(conflict),
  warnings: z.array(warning).describe('What the check cannot vouch for. In a strict check, any makes it a no.'),
  notices,
  existing: z.array(excused).describe('With `baseline`, what the deployed version has wrong too. It does not block.'),
  waived: z.array(excused).describe('What a waiver covers. It does not block.'),
});
export type Verdict = z.output<typeof verdict>;

export const plan = z.object({
  order: z.array(interaction.pick({ appName: true, appVersion: true })),
  warnings: z.array(warning),
});
export type Plan = z.output<typeof plan>;

export const noPlan = verdict.pick({ message: true, incompatibilities: true, warnings: true });
export type NoPlan = z.output<typeof noPlan>;

export const cancellation = z.object({ cancelled: z.boolean().describe('False if the version had no reservation.') });

export const uses = z.object({
  wasEverDeployedTo: z.boolean().describe('False for an environment whose name may be mistyped.'),
  uses: z.array(interaction.extend({ standing: z.enum(STANDINGS).describe('A `retired` one is in the backlog.') })),
});
export type Uses = z.output<typeof uses>;
