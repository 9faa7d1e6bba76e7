import type { NamedSchema } from '../schema.js';

export const MAX_STEPS = 2_000_000;

/** Each pair of named types is compared once, but two large schemas can still be made to meet in millions of pairs. */
export class WorkBudget {
  private remaining = MAX_STEPS;

  /** False once the budget is used up. */
  spend(steps: number): boolean {
    this.remaining -= steps;
    return this.remaining >= 0;
  }

  spendOn(reader: NamedSchema, writer: NamedSchema): boolean {
    let steps = 1 + reader.aliases.length + (writer.type === 'enum' ? writer.symbols.length : 0);
    if (reader.type === 'record' && this.remaining >= 0) {
      for (const field of reader.fields) steps += 1 + field.aliases.length;
    }
    return this.spend(steps);
  }
}
