import { SearchItemsBadInputException } from './exceptions.js';
import type { SearchItemRequest } from './search-items.provider.js';

export const PARAMETERS = {
  index_type: { required: true, description: 'The origin type of the index.' },
  origin_id: { required: true, description: "The business object's id." },
  origin_version: { required: false, description: 'Asks for the object as it was at this version.' },
  index_major_version: {
    required: false,
    description: 'Asks for the current object, built for this major version of the index.',
  },
};

/** Reads the URL itself, so that the application's query parser and pipes make no difference. */
export function readRequest(url: string, maxValueBytes: number): SearchItemRequest {
  const query = new URLSearchParams(url.includes('?') ? url.slice(url.indexOf('?')) : '');
  const meansReplacementCharacter = /%ef%bf%bd/i.test(url);
  const refuse = (name: string, why: string): never => {
    const code = name === 'index_major_version' ? 'INVALID_INDEX_MAJOR_VERSION' : undefined;
    throw new SearchItemsBadInputException(`Query parameter ${name} ${why}.`, code);
  };
  const valueOf = (name: keyof typeof PARAMETERS): string | undefined => {
    const [value, another] = query.getAll(name);
    if (another !== undefined) refuse(name, 'is given more than once');
    if (Buffer.byteLength(value ?? '') > maxValueBytes) refuse(name, `is over the limit of ${maxValueBytes} bytes`);
    if (/\p{Cc}/u.test(value ?? '')) refuse(name, 'holds a control character');
    if (!meansReplacementCharacter && value?.includes('\ufffd')) refuse(name, 'is not percent-encoded UTF-8');
    return value === '' ? undefined : value;
  };

  const indexType = valueOf('index_type') ?? refuse('index_type', 'is required');
  const originId = valueOf('origin_id') ?? refuse('origin_id', 'is required');
  const originVersion = valueOf('origin_version');
  if (!query.has('index_major_version')) return { indexType, originId, originVersion };

  const major = valueOf('index_major_version') ?? '';
  if (!/^-?\d{1,15}$/.test(major)) refuse('index_major_version', 'must be an integer');
  if (originVersion !== undefined) refuse('index_major_version', 'cannot be combined with origin_version');
  return { indexType, originId, indexMajorVersion: Number(major) };
}
