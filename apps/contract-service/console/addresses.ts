import { fetchJson, HOME, pathOf, withQuery, type Query } from '@waypost/console/page';

export type Section = 'environments' | 'message-types' | 'apps' | 'versions';

export function addressOf(section: Section, name: string, query: Query = {}): string {
  return withQuery(HOME + pathOf(section, name), query);
}

export function viewOf<View>(path: string[], query: Query = {}): () => Promise<View> {
  return () => fetchJson(withQuery(`/console/data${pathOf(...path)}`, query));
}

/** The one that was asked for, or else PROD, or else the first. */
export function environmentAmong(environments: string[], asked?: string): string {
  return asked?.toUpperCase() ?? (environments.includes('PROD') ? undefined : environments[0]) ?? 'PROD';
}
