import { CallerKey } from './caller-key.js';

/** A queue in which callers take turns, however much each of them has waiting. */
export class Rotation<Item> {
  private readonly queues = new Map<CallerKey, Set<Item>>();
  size = 0;

  countOf(caller: CallerKey): number {
    return this.queues.get(caller)?.size ?? 0;
  }

  add(caller: CallerKey, item: Item): void {
    this.queues.set(caller, (this.queues.get(caller) ?? new Set<Item>()).add(item));
    this.size++;
  }

  remove(caller: CallerKey, item: Item): void {
    const queue = this.queues.get(caller);
    if (queue?.delete(item)) this.size--;
    if (queue?.size === 0) this.queues.delete(caller);
  }

  /** Takes the oldest item of the first caller whose oldest item may go, and sends that caller to the back. */
  take(mayGo: (item: Item) => boolean = () => true): Item | undefined {
    for (const [caller, queue] of this.queues) {
      const [item] = queue;
      if (item === undefined || !mayGo(item)) continue;
      this.remove(caller, item);
      if (this.queues.delete(caller)) this.queues.set(caller, queue);
      return item;
    }
    return undefined;
  }
}
