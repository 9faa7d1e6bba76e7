import { branchesOf, toSchemaJson, type RecordSchema } from '@waypost/avro';
import avsc from 'avsc';
import { Misfit } from './filling.js';

/** avsc's own long refuses what a number cannot hold exactly, which a default may be. */
const LONG = avsc.types.LongType.__with({
  isValid: (value: unknown) => typeof value === 'bigint' || Number.isInteger(value),
  fromJSON: BigInt,
  toJSON: String,
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint | number) => {
    const bytes = Buffer.alloc(8);
    bytes.writeBigInt64LE(BigInt(value));
    return bytes;
  },
  compare: (one: bigint, other: bigint) => Math.sign(Number(one - other)),
});

function typeOf(record: RecordSchema): avsc.Type {
  const typeHook = (schema: avsc.Schema): avsc.Type | undefined =>
    schema === 'long' || (typeof schema === 'object' && 'type' in schema && schema.type === 'long') ? LONG : undefined;
  return avsc.Type.forSchema(toSchemaJson(record) as avsc.Schema, { wrapUnions: true, typeHook });
}

/** avsc takes fewer defaults than Apache Avro does, and does not say which field it refuses. So each is tried alone. */
function refuseField(record: RecordSchema, path: string, outer: RecordSchema[]): void {
  for (const field of record.fields) {
    for (const inner of branchesOf(field.schema))
      if (inner.type === 'record' && !outer.includes(inner))
        refuseField(inner, `${path}${field.name}.`, [...outer, inner]);
    try {
      typeOf({ ...record, fullName: 'OneField', simpleName: 'OneField', aliases: [], fields: [field] });
    } catch (cause) {
      throw new Misfit(`cannot be used at the field ${path}${field.name}: ${(cause as Error).message}`, { cause });
    }
  }
}

export function encoderOf(record: RecordSchema): (value: unknown) => Buffer {
  try {
    const type = typeOf(record);
    return (value) => type.toBuffer(value);
  } catch (error) {
    refuseField(record, '', [record]);
    throw error;
  }
}
