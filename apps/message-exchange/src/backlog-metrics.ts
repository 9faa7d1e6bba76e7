import { orNothing } from '@waypost/service';
import { Gauge } from 'prom-client';

export interface Backlog {
  size: number;
  /** Of the oldest item, in seconds. */
  age: number;
}

/** Exposes `exchange_<name>_backlog` and its age, measured at each scrape. Both are NaN when that fails. */
export function reportBacklog(name: string, help: string, measure: () => Promise<Backlog | undefined>): void {
  let pending: Promise<Backlog | undefined> | undefined;
  const gauge = (suffix: string, text: string, field: keyof Backlog): Gauge =>
    new Gauge({
      name: `exchange_${name}_backlog${suffix}`,
      help: text,
      async collect() {
        pending ??= measure().finally(() => (pending = undefined));
        this.set((await orNothing(pending))?.[field] ?? NaN);
      },
    });
  gauge('', `${help}.`, 'size');
  gauge('_age_seconds', `${help}: the age of the oldest.`, 'age');
}
