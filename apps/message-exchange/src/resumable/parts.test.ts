import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { joined } from './parts.js';

test('however parts overlap and are cut into chunks, they give each byte once', async () => {
  const part = fc.record({
    overlap: fc.nat(20),
    gain: fc.integer({ min: 1, max: 20 }),
    chunkSize: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.asyncProperty(fc.array(part, { maxLength: 8 }), async (steps) => {
    let until = 0;
    const parts = steps.map(({ overlap, gain, chunkSize }) => ({
      size: Math.min(overlap, until) + gain,
      until: (until += gain),
      chunkSize,
    }));
    const whole = Buffer.from(Array.from({ length: until }, (_, at) => at));
    async function* chunksOf({ until, size, chunkSize }) {
      for (let at = until - size; at < until; at += chunkSize)
        yield whole.subarray(at, Math.min(at + chunkSize, until));
    }
    expect(await buffer(joined(parts, chunksOf))).toEqual(whole);
  });
  await fc.assert(property, { seed: 25 });
});
