import { PARTS } from '@waypost/registry';
import { z } from 'zod';
import { interaction } from './interaction.js';

export const incompatibility = z.object({
  incompatibilityType: z.string(),
  message: z.string(),
  location: z.string(),
  part: z.enum(PARTS),
});

const warning = z.object({
  code: z.enum([
    'UNKNOWN_ENVIRONMENT',
    'UNKNOWN_APP',
    'UNKNOWN_COUNTERPART',
    'BACKLOG_UNREADABLE',
    'LAST_PRODUCER_REMOVED',
    'TYPE_MOVED',
  ]),
  message: z.string(),
});
export type Warning = z.output<typeof warning>;

const conflict = z.object({
  source: interaction,
  target: interaction,
  schemaIncompatibilities: z.array(incompatibility),
});
export type Conflict = z.output<typeof conflict>;

export const verdict = z.object({
  compatible: z.boolean(),
  message: z.string(),
  interactions: z.array(interaction).describe('The deployed and the reserved counterparts.'),
  incompatibilities: z.array(conflict),
  warnings: z.array(warning).describe('What the check cannot vouch for. In a strict check, any makes it a no.'),
});
export type Verdict = z.output<typeof verdict>;

export const plan = z.object({
  order: z.array(interaction.pick({ appName: true, appVersion: true })),
  warnings: z.array(warning),
});
export type Plan = z.output<typeof plan>;

export const noPlan = verdict.pick({ message: true, incompatibilities: true, warnings: true });
export type NoPlan = z.output<typeof noPlan>;
