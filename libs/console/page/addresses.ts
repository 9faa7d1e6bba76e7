export type Query = Record<string, string | undefined>;

/** The console's path, with the service's context path. This script is in its `assets`. */
export const HOME = new URL(import.meta.url).pathname.replace(/\/assets\/[^/]+$/, '');

/** The parts of the address below the console. */
export const segments = location.pathname.slice(HOME.length).split('/').filter(Boolean).map(decodeURIComponent);
export const parameters = new URLSearchParams(location.search);
export const parameter = (name: string): string | undefined => parameters.get(name)?.trim() || undefined;

export function pathOf(...parts: string[]): string {
  return parts.map((part) => `/${encodeURIComponent(part)}`).join('');
}

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs).toString()}` : path;
}

/** Keeps the address bar in step with what was typed, so that the view can be shared. */
export function remember(query: Query): void {
  history.replaceState(null, '', location.origin + withQuery(location.pathname, query));
}

export function matches(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.trim().toLowerCase());
}
