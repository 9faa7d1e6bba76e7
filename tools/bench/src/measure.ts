export interface Plan {
  rounds: number;
  seconds: number;
}

export const median = (values: number[]): number =>
  values.toSorted((one, other) => one - other)[values.length >> 1] ?? NaN;

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs both sides back to back in each round, taking turns to go first, after one round to warm up. */
export async function paired<Result>(
  rounds: number,
  ours: () => Promise<Result>,
  beside: () => Promise<Result>,
): Promise<[Result, Result][]> {
  const pairs: [Result, Result][] = [];
  for (let round = 0; round <= rounds; round++) {
    const early = round % 2 ? await beside() : undefined;
    pairs.push([await ours(), early ?? (await beside())]);
  }
  return pairs.slice(1);
}

const figure = (value: number): string =>
  value >= 100 ? Math.round(value).toLocaleString('en') : value.toFixed(value < 10 ? 2 : 1);

/** The ratio is the median of the rounds' ratios. */
export function report(work: string, unit: string, pairs: [number, number][], note = ''): void {
  const ratios = pairs.map(([ours, beside]) => ours / beside);
  const sides = [0, 1].map((side) => figure(median(pairs.map((pair) => pair[side] ?? NaN))));
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
  console.log(
    `${work}: ${sides.join(' against ')} ${unit}, ${median(ratios).toFixed(2)}x (${spread})${note && `; ${note}`}`,
  );
}

export function expectStatus(answer: { status: number; text: string }, status: number): void {
  if (answer.status !== status)
    throw new Error(`Expected ${status}, got ${answer.status}: ${answer.text.slice(0, 300)}`);
}
