export const ROLLOUTS = ['any-order', 'consumers-first', 'producers-first', 'not-in-place'] as const;
export type Rollout = (typeof ROLLOUTS)[number];

/** Who has to move first to a new version, given whether it reads what is written now, and whether it can be read. */
export function rolloutOf(readsProducers: boolean, consumersReadIt: boolean): Rollout {
  if (readsProducers) return consumersReadIt ? 'any-order' : 'consumers-first';
  return consumersReadIt ? 'producers-first' : 'not-in-place';
}
