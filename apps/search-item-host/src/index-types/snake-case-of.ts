/** As in `orderId`, `s3Url` and `VATNumber`, but not before the plural of `userIDs`. */
const WORD_BOUNDARY = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])|[ -]/g;

export function snakeCaseOf(name: string): string {
  return name.replace(WORD_BOUNDARY, '_').toLowerCase();
}
