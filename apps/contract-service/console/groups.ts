export type Group<Item> = [Item, ...Item[]];

/** Items with equal keys, in the order in which each key first comes. */
export function groupsOf<Item>(items: Item[], keyOf: (item: Item) => unknown): Group<Item>[] {
  const groups = new Map<string, Group<Item>>();
  for (const item of items) {
    const key = JSON.stringify([keyOf(item)]);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}

/** As in "a, b, c and 2 more". */
export function someOf(names: string[], most = 3): string {
  const all = distinct(names);
  return all.slice(0, most).join(', ') + (all.length > most ? ` and ${all.length - most} more` : '');
}
