import { Injectable } from '@nestjs/common';
import type { ProjectionResult } from '../index-types/projection.js';
import { Projector } from '../index-types/projector.js';
import { originOf, type StoredVersion } from '../objects/objects.repository.js';
import { DocumentsRepository, type ChangedObject, type Failure } from './documents.repository.js';
import type { SearchIndex } from './index.entities.js';
import { metadataMember } from './metadata.js';
import { OpenSearch } from './opensearch.js';

/** An index that is far behind gives way to the others after so long. */
const TURN_MS = 1000;
const LONGEST_DOCUMENT = 10_000_000;

type Prepared = ChangedObject & { document?: string; cause?: string };

/** Brings the documents of one index up to date. */
@Injectable()
export class DocumentWriter {
  /** Each batch's highest position, where it is the highest so far. A failover may have come between any two. */
  readonly peaks: bigint[] = [];

  constructor(
    private readonly documents: DocumentsRepository,
    private readonly projector: Projector,
    private readonly openSearch: OpenSearch,
  ) {}

  /** Gives whether the index has caught up. While one batch is being sent, the next is prepared. */
  async advance(index: SearchIndex): Promise<boolean> {
    let [{ position }, sending] = [index, Promise.resolve()];
    try {
      for (const end = Date.now() + TURN_MS; Date.now() < end;) {
        const { objects, isLast } = await this.documents.changedAfter(index.originType, position);
        for await (const batch of this.prepare(index, objects)) {
          await sending;
          position = batch.at(-1)?.position ?? position;
          (sending = this.send(index, batch, position)).catch(() => undefined);
          if (Date.now() > end && batch.at(-1)?.id !== objects.at(-1)?.id) return false;
        }
        if (isLast) return true;
      }
      return false;
    } finally {
      await sending;
    }
  }

  /** Gives whether any failed document was due. */
  async retry(index: SearchIndex): Promise<boolean> {
    const [due, end] = [await this.documents.dueForRetry(index), Date.now() + TURN_MS];
    for await (const batch of this.prepare(index, due)) {
      await this.send(index, batch, '0');
      if (Date.now() > end) break;
    }
    return due.length > 0;
  }

  /** Gives all the objects, in order, some at a time. */
  private async *prepare(index: SearchIndex, objects: ChangedObject[]): AsyncGenerator<Prepared[]> {
    const live = objects.flatMap((object, at) => (object.version === null ? [] : [{ object, at }]));
    const texts = live.map(({ object }) => object.object);
    let [projected, given] = [0, 0];
    for await (const results of this.projector.projectEach(index.fields ?? undefined, texts)) {
      const batch: Prepared[] = objects.slice(given, live[projected + results.length]?.at);
      const metadata = metadataMember(index);
      for (const result of results) {
        const source = live[projected++];
        if (source) batch[source.at - given] = withDocument(source.object, result, metadata);
      }
      given += batch.length;
      yield batch;
    }
    if (given < objects.length) yield objects;
  }

  /**
   * The position is the document's version, so a repetition or a late write changes nothing. Where a document fails,
   * its older one is deleted, under a version just before the position, so that a retry can still succeed.
   */
  private async send({ name, startPosition }: SearchIndex, batch: Prepared[], reached: string): Promise<void> {
    const isNews = ({ position }: ChangedObject): boolean => BigInt(position) > BigInt(startPosition);
    const sent = batch.filter((object) => object.document ?? (object.version === null && isNews(object)));
    const peak = batch.reduce((highest, { position }) => (BigInt(position) > highest ? BigInt(position) : highest), 0n);
    if (peak > (this.peaks.at(-1) ?? 0n)) this.peaks.push(peak);
    const refusals = await this.openSearch.bulk(
      name,
      sent.map(({ id, position, document }) => ({ id, version: position, document })),
    );
    sent.forEach((object, at) => refusals[at] && (object.cause = `OpenSearch refused it: ${refusals[at]}`));
    const failures = batch.filter((object): object is Failure => object.cause !== undefined);
    await this.openSearch.bulk(
      name,
      failures.filter(isNews).map(({ id, position }) => ({ id, version: String(BigInt(position) - 1n) })),
    );
    await this.documents.record(name, reached, batch, failures);
  }
}

function withDocument(object: ChangedObject & StoredVersion, result: ProjectionResult, metadata: string): Prepared {
  if ('fault' in result) return { ...object, cause: `It cannot be projected: ${result.fault}.` };
  const document = `{"origin":${JSON.stringify(originOf(object.id, object))},"data":${result.data}${metadata}}`;
  if (document.length <= LONGEST_DOCUMENT) return { ...object, document };
  return { ...object, cause: `It is over the limit of ${LONGEST_DOCUMENT} characters.` };
}
