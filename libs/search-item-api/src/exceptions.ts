/** Answered as a problem document, with its status, its code and its message as the detail. */
export class SearchItemsException extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
    this.name = new.target.name;
  }
}

export class SearchItemsBadInputException extends SearchItemsException {
  constructor(message: string, code = 'INVALID_REQUEST') {
    super(400, code, message);
  }
}

export class UnknownIndexTypeException extends SearchItemsBadInputException {
  constructor(indexType: string) {
    super(`Query parameter index_type names ${indexType}, which is not a known index type.`, 'UNKNOWN_INDEX_TYPE');
  }
}

export class UnsupportedIndexMajorVersionException extends SearchItemsException {
  constructor(indexType: string, majorVersion: number) {
    super(
      422,
      'UNSUPPORTED_INDEX_MAJOR_VERSION',
      `The index type ${indexType} has no index_major_version ${majorVersion}.`,
    );
  }
}
