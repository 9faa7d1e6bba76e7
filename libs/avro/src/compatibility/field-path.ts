/** A linked list, so that a step costs the same at any depth. Undefined is the root. */
export type FieldPath = { readonly parent: FieldPath; readonly step: string } | undefined;

export const ARRAY_ITEMS = '[]';
export const MAP_VALUES = '{}';

/** Of a longer path, this many steps are shown at each end. */
const SHOWN_STEPS = 16;

export function pathText(path: FieldPath): string {
  const steps: string[] = [];
  for (let node = path; node; node = node.parent) steps.push(node.step);
  if (steps.length === 0) return '(root)';
  if (steps.length > 2 * SHOWN_STEPS) steps.splice(SHOWN_STEPS, steps.length - 2 * SHOWN_STEPS, '…');
  return steps
    .reverse()
    .map((step, index) => (index === 0 || step === ARRAY_ITEMS || step === MAP_VALUES ? step : `.${step}`))
    .join('');
}
