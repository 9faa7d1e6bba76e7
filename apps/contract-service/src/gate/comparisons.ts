import { compareSchemas, DEFECTIVE_AVRO_VERSION, type Compared, type Schema } from '@waypost/avro';
import { compareMessages, type MessageSchema, type PartIncompatibility } from '@waypost/registry';
import type { Role } from '../names.js';

interface Side {
  role: Role;
  schema: MessageSchema;
}

const readerFirst = ({ role, schema }: Side, other: MessageSchema): [MessageSchema, MessageSchema] =>
  role === 'CONSUMER' ? [schema, other] : [other, schema];

/** Compares each pair of schemas once. It lives for one request, since verdicts are not kept. */
export class Comparisons {
  private readonly byReader = new Map<Schema, Map<Schema, Compared>>();

  constructor(private readonly consumers: { javaAvroVersion?: string }) {}

  /** What goes wrong between a contract and a counterpart that has `schema`. */
  against(contract: Side, schema: MessageSchema): PartIncompatibility[] {
    return compareMessages(...readerFirst(contract, schema), (...pair) => this.compare(...pair).incompatibilities);
  }

  /** What would go wrong with a release of Avro that the consumers are not known to use. */
  decoderDefects(contract: Side, schema: MessageSchema): PartIncompatibility[] {
    return compareMessages(...readerFirst(contract, schema), (...pair) => this.compare(...pair).decoderDefects);
  }

  has(contract: Side, schema: MessageSchema): boolean {
    const [reader, writer] = readerFirst(contract, schema);
    return this.byReader.get(reader.value)?.has(writer.value) ?? false;
  }

  private compare(reader: Schema, writer: Schema): Compared {
    const byWriter = this.byReader.get(reader) ?? new Map<Schema, Compared>();
    const found = byWriter.get(writer) ?? this.forConsumers(compareSchemas(reader, writer));
    this.byReader.set(reader, byWriter.set(writer, found));
    return found;
  }

  private forConsumers(found: Compared): Compared {
    if (this.consumers.javaAvroVersion !== DEFECTIVE_AVRO_VERSION) return found;
    return { incompatibilities: [...found.incompatibilities, ...found.decoderDefects], decoderDefects: [] };
  }
}
