import { repeated, RECEIVED_MESSAGE_TYPE, type IndexType } from '../index-types/index-type.js';
import type { Mapping } from '../index-types/mapping.js';
import { hashOf } from '../objects/storable-json.js';
import { metadataIn } from './metadata.js';

/** OpenSearch takes 255 bytes for the whole name. */
const LONGEST_TYPE_BYTES = 170;

const keyword = { type: 'keyword' };
const ORIGIN = {
  properties: {
    ...{ id: keyword, version: keyword, bp_id: keyword, tenant: keyword },
    ...{ created: { type: 'date' }, modified: { type: 'date' }, reference: { type: 'flat_object' } },
  },
};

/** Left to itself, OpenSearch would take a field for a date or a whole number because its first value looks like one. */
const GUESSED: Mapping = {
  mappings: {
    date_detection: false,
    dynamic_templates: ['long', 'double'].map((type) => ({
      [type]: { match_mapping_type: type, mapping: { type: 'double' } },
    })),
    properties: { data: { properties: {} } },
  },
};

/** The index that the settings ask for, for one major version of a type. */
export interface WantedIndex {
  type: IndexType;
  /** The major version's own, and the type's if this is its default. */
  aliases: [string, ...string[]];
  mapping: Mapping;
  metadata: string[];
  /** Changes with anything that changes the documents, or how they are indexed. */
  fingerprint: string;
}

export function wantedIndex(type: IndexType, isDefault: boolean, prefix: string): WantedIndex {
  const { originType, majorVersion, minorVersion, fields, mappingFile: { mappings, settings } = GUESSED } = type;
  const alias = aliasOf(originType, prefix);
  const mapping = { settings, mappings: { ...mappings, properties: { origin: ORIGIN, ...mappings.properties } } };
  const metadata = metadataIn(mapping);
  // An empty list stays out of the fingerprint, or an upgrade would replace every index.
  const filled = metadata.length > 0 ? metadata : undefined;
  return {
    type,
    aliases: [`${alias}-v${majorVersion}`, ...(isDefault ? [alias] : [])],
    mapping,
    metadata,
    fingerprint: hashOf({ alias, originType, majorVersion, minorVersion, fields, mapping, filled }),
  };
}

/** The alias of the type's default major version. */
export function aliasOf(originType: string, prefix: string): string {
  return `${prefix}-${nameOf(originType)}`;
}

/** Why these origin types cannot all have an alias. */
export function faultOfNames(originTypes: string[]): string | undefined {
  const names = [...new Set([RECEIVED_MESSAGE_TYPE, ...originTypes])].map(nameOf);
  const [twice, long] = [repeated(names), names.find((name) => Buffer.byteLength(name) > LONGEST_TYPE_BYTES)];
  if (twice) return `has two types whose index would be named ${twice}`;
  return long && `has the type ${long}, whose index name would be over ${LONGEST_TYPE_BYTES} bytes`;
}

function nameOf(originType: string): string {
  return originType.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '_');
}
