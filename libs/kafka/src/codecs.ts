import { decompress as unzstd } from 'fzstd';
import kafkajs from 'kafkajs';

// @ts-expect-error -- The package has no types, and is only handed on to kafkajs.
import snappy from 'kafkajs-snappy';
import { decompress as unlz4 } from 'lz4js';

const reading = (decompress: (bytes: Uint8Array) => Uint8Array) => () => ({
  decompress: (bytes: Buffer) => Promise.resolve(Buffer.from(decompress(bytes))),
});

/** A topic may compress whatever it is sent, and kafkajs reads only gzip by itself. */
export function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  Object.assign(codecs, {
    [types.Snappy]: snappy as unknown,
    [types.LZ4]: reading(unlz4),
    [types.ZSTD]: reading(unzstd),
  });
}
