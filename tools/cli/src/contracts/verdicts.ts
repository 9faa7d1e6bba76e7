import { z } from 'zod';

/** Keeps a no on a busy topic readable. `--json` has the rest. */
const MAX_REPAIRS = 10;

export const remarks = z.array(z.looseObject({ code: z.string(), message: z.string() }));
export const conflicts = z.array(
  z.looseObject({
    schemaIncompatibilities: z.array(z.looseObject({ message: z.string(), part: z.string().optional() })),
  }),
);

/** An earlier release of the service answers without the optional fields. */
export const verdict = z.looseObject({
  compatible: z.boolean(),
  message: z.string(),
  incompatibilities: conflicts.optional(),
  warnings: remarks.optional(),
  notices: remarks.optional(),
  existing: remarks.optional(),
  waived: remarks.optional(),
});
export type Verdict = z.output<typeof verdict>;

export const alternatives = z.array(
  z.looseObject({
    messageType: z.string(),
    topic: z.string(),
    role: z.string(),
    versions: z.array(z.string()),
    problem: z.string().optional(),
  }),
);
export type Alternatives = z.output<typeof alternatives>;

export function tellRemarks(label: string, given: z.output<typeof remarks> = []): string[] {
  return given.map(({ code, message }) => `${label} ${code}: ${message}`);
}

export function tellRepairs(given: z.output<typeof conflicts> = []): string[] {
  const found = given.flatMap(({ schemaIncompatibilities }) => schemaIncompatibilities);
  const repairs = [...new Set(found.map(({ part, message }) => `  ${part === 'key' ? 'In the key: ' : ''}${message}`))];
  const rest = repairs.splice(MAX_REPAIRS);
  return rest.length > 0 ? [...repairs, `  --json lists ${rest.length} more.`] : repairs;
}

export function tellVerdict(answer: Verdict): string[] {
  return [
    `${answer.compatible ? 'Yes' : 'No'}. ${answer.message}`,
    ...tellRepairs(answer.incompatibilities),
    ...tellRemarks('Warning', answer.warnings),
    ...tellRemarks('Existing', answer.existing),
    ...tellRemarks('Waived', answer.waived),
    ...tellRemarks('Notice', answer.notices),
  ];
}

export function tellAlternatives(given: Alternatives = []): string[] {
  return given.map(({ messageType, topic, role, versions, problem }) => {
    const use = `${messageType} as a ${role.toLowerCase()} on ${topic}`;
    if (problem) return `It is not known which versions of ${use} would fit. ${problem}`;
    if (versions.length === 0) return `No published version of ${use} would fit.`;
    return `These versions of ${use} would fit: ${versions.join(', ')}.`;
  });
}
