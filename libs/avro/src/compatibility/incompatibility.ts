/** The types of Apache Avro's `SchemaCompatibility`. */
export type AvroIncompatibilityType =
  | 'NAME_MISMATCH'
  | 'FIXED_SIZE_MISMATCH'
  | 'MISSING_ENUM_SYMBOLS'
  | 'READER_FIELD_MISSING_DEFAULT_VALUE'
  | 'TYPE_MISMATCH'
  | 'MISSING_UNION_BRANCH';

export type IncompatibilityType =
  AvroIncompatibilityType | 'LOGICAL_TYPE_MISMATCH' | 'AMBIGUOUS_FIELD_ALIAS' | 'TOO_COMPLEX' | 'DECODER_DEFECT';

export interface Incompatibility {
  incompatibilityType: IncompatibilityType;
  /** Names the field, both types, the cause and a repair. */
  message: string;
  /** A readable field path such as `payload.items[].amount`. */
  location: string;
}
