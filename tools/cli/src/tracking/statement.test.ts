import fc from 'fast-check';
import { CompactSign, exportJWK, generateKeyPair } from 'jose';
import { statementIn, verified } from './statement.js';

const { privateKey, publicKey } = await generateKeyPair('ES256');
const keys = { keys: [{ ...(await exportJWK(publicKey)), kid: 'k' }] };
const STATED = {
  messageId: 'm',
  direction: 'inbound',
  bpId: 'b',
  status: 'WAITING',
  storedAt: 't',
  sha256: 's',
  iat: 1,
};
const sign = (payload) =>
  new CompactSign(Buffer.from(JSON.stringify(payload))).setProtectedHeader({ alg: 'ES256', kid: 'k' }).sign(privateKey);
const statement = await sign(STATED);
const NO = { exitCode: 1 };

test.each([
  ['as it is', `${statement}\n`],
  ['in lines of a mail', statement.replace(/.{72}/g, '$&\r\n  ')],
  ['in quotes', JSON.stringify(statement)],
  ['as --json prints it', JSON.stringify({ statement })],
])('a statement is verified %s', async (_, text) => {
  expect(await verified(statementIn(text), keys)).toEqual(STATED);
});

test('a statement with any one character changed is a no', async () => {
  const place = fc.oneof(fc.nat(statement.length - 1), fc.constant(statement.length - 1));
  await fc.assert(
    fc.asyncProperty(place, fc.constantFrom(...'ABCDQRghwx019-_+=ä'), async (at, character) => {
      fc.pre(statement[at] !== character);
      await expect(verified(statement.slice(0, at) + character + statement.slice(at + 1), keys)).rejects.toMatchObject(
        NO,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a statement without a signature is a no', async () => {
  const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${statement.split('.')[1]}.`;
  await expect(verified(unsigned, keys)).rejects.toMatchObject(NO);
});

test('other text that the key has signed is a no', async () => {
  await expect(verified(await sign({ sub: 'a' }), keys)).rejects.toMatchObject(NO);
});

test('a key that is not among the saved ones is named as the cause', async () => {
  await expect(verified(statement, { keys: [{ ...keys.keys[0], kid: 'other' }] })).rejects.toThrow('None of the keys');
});
