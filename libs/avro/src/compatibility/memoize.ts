/** Remembers something derived from a schema for as long as that schema lives. Schemas never change. */
export function memoize<K extends object, V extends object>(derive: (key: K) => V): (key: K) => V {
  const values = new WeakMap<K, V>();
  return (key) => {
    const known = values.get(key);
    if (known) return known;
    const value = derive(key);
    values.set(key, value);
    return value;
  };
}
