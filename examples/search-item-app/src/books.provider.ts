import { Injectable } from '@nestjs/common';
import {
  UnknownIndexTypeException,
  UnsupportedIndexMajorVersionException,
  type SearchItemRequest,
  type SearchItemsProvider,
} from '@waypost/search-item-api';
import type { SearchItemContainer } from '@waypost/search-item-model';

const BOOKS = new Map([
  [
    '1',
    {
      revision: 3,
      title: 'A Field Guide to Signposts',
      added: new Date('2026-03-01'),
      changed: new Date('2026-04-02'),
    },
  ],
]);

@Injectable()
export class BooksProvider implements SearchItemsProvider {
  findSearchItem({ indexType, originId, indexMajorVersion = 1 }: SearchItemRequest): SearchItemContainer | undefined {
    if (indexType !== 'Book') throw new UnknownIndexTypeException(indexType);
    if (indexMajorVersion !== 1) throw new UnsupportedIndexMajorVersionException(indexType, indexMajorVersion);
    const book = BOOKS.get(originId);
    if (!book) return undefined;
    const origin = { id: originId, version: String(book.revision), created: book.added, modified: book.changed };
    return { indexMajorVersion: 1, indexMinorVersion: 0, searchItem: { origin, data: { book_title: book.title } } };
  }
}
