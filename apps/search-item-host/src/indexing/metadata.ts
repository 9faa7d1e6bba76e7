import { z } from 'zod';
import type { Mapping } from '../index-types/mapping.js';
import type { SearchIndex } from './index.entities.js';

const NAMES = ['major_version', 'minor_version', 'upserted_at'];
const group = z.object({ properties: z.looseObject({}) });

/** Which of the fields under `search_item` a mapping has. Search clients read them to choose a document's class. */
export function metadataIn({ mappings: { properties } }: Mapping): string[] {
  const nested = group.safeParse(properties.search_item).data?.properties ?? {};
  return NAMES.filter((name) => name in nested || `search_item.${name}` in properties);
}

/** The member to add to a document's JSON text, with its comma, or nothing. */
export function metadataMember({ metadata, majorVersion, minorVersion }: SearchIndex): string {
  const values = { major_version: majorVersion, minor_version: minorVersion, upserted_at: new Date() };
  return metadata.length > 0 ? `,"search_item":${JSON.stringify(values, metadata)}` : '';
}
