import { applicantOf, rulesOf, situationOf } from '../../test/situations.js';
import { checkDeployment, findingsOf } from './deployment-check.js';
import { keyOf } from './finding.js';

const check = (line, around, rules = {}, traits = {}) =>
  checkDeployment(applicantOf(line, traits), situationOf(around, traits), rulesOf(rules));
const codesOf = (found) => found.map(({ code }) => code);
const against = ({ incompatibilities, warnings }) => [
  ...incompatibilities.map(() => 'INCOMPATIBLE'),
  ...codesOf(warnings),
];

describe('against counterparts', () => {
  test.each([
    ['billing 2: reads long', ['shop 1: writes int'], []],
    ['billing 2: reads int', ['shop 1: writes long'], ['INCOMPATIBLE']],
    ['shop 2: writes long', ['billing 1: reads int'], ['INCOMPATIBLE']],
    ['billing 2: reads int', ['shop 1: writes long on returns', 'audit 1: reads string'], []],
    ['billing 2: reads int', ['reserved shop 1: writes long'], ['INCOMPATIBLE']],
    ['billing 2: reads int', ['shop 1: writes long', 'reserved shop 1: writes long'], ['INCOMPATIBLE']],
    ['shop 2: reads int, writes long', [], ['INCOMPATIBLE']],
    ['shop 2: reads long, writes long', ['shop 1: reads int, writes int'], ['INCOMPATIBLE']],
    ['billing 2: reads int', ['retired shop 1: writes long'], ['BACKLOG_UNREADABLE']],
    ['billing 2: reads int', ['retired shop 1: writes long', 'shop 1: writes long'], ['INCOMPATIBLE']],
    ['billing 2: reads int', ['retired replaced shop 1: writes long', 'shop 1: writes int'], ['BACKLOG_UNREADABLE']],
    ['shop 2: writes long', ['retired billing 1: reads int', 'retired presumed audit 1: reads int'], []],
    ['billing 2: reads int', ['presumed shop 1: writes int'], ['UNKNOWN_COUNTERPART']],
    ['shop 2: writes long', ['added billing 1: reads long', 'replaced billing 1: reads int'], ['CONTRACT_REPLACED']],
    ['shop 2: writes long', ['reserved replaced billing 1: reads int'], ['CONTRACT_REPLACED']],
    ['shop 2: writes int', ['added billing 1: reads long', 'replaced billing 1: reads int'], []],
    ['shop 2: writes moved', ['billing 1: reads int'], ['TYPE_MOVED']],
  ])('"%s" beside %j has %j', (line, around, expected) => {
    expect(against(check(line, around))).toEqual(expected);
  });

  test('a warning is a no only in a strict check, which does not call the version compatible', () => {
    const [lenient, strict] = [false, true].map((strict) =>
      check('billing 2: reads int', ['retired shop 1: writes long'], { strict }),
    );
    expect([lenient.compatible, strict.compatible]).toEqual([true, false]);
    expect(strict.message).toBe(
      'billing 2 is held back from PROD, because the check is strict and has warnings: BACKLOG_UNREADABLE.',
    );
  });
});

describe('a producer that stops', () => {
  const running = ['shop 1: writes int', 'billing 1: reads int'];
  test.each([
    ['shop 2:', running, true],
    ['shop 2:', ['shop 1: writes int'], false],
    ['shop 2:', [...running, 'kiosk 1: writes int'], false],
    ['shop 2:', [...running, 'kiosk 1: writes int', 'reserved kiosk 2:'], true],
    ['shop 2:', [...running, 'added kiosk 1: writes int'], true],
    ['shop 1:', ['replaced shop 1: writes int', 'billing 1: reads int'], true],
    ['shop 2: writes int on fresh', running, true],
    ['shop 2: writes int on fresh', [...running, 'billing 1: reads int on fresh'], false],
    ['shop 2: writes int on fresh', [...running, 'added billing 1: reads int on fresh'], true],
    [
      'shop 2: writes int on fresh',
      [...running, 'billing 1: reads int on fresh', 'reserved billing 0: reads int'],
      true,
    ],
    ['shop 2: writes int on fresh', [...running, 'audit 1: reads int on fresh'], true],
  ])('as in "%s", beside %j, abandons a reader: %s', (line, around, isAbandoned) => {
    expect(against(check(line, around))).toEqual(isAbandoned ? ['LAST_PRODUCER_REMOVED'] : []);
  });
});

describe('a consumer that stops', () => {
  const running = ['shop 1: writes int', 'billing 1: reads int'];
  test.each([
    ['billing 2:', 'event', running, false],
    ['billing 2:', 'command', running, true],
    ['billing 2:', 'command', ['billing 1: reads int'], false],
    ['billing 2:', 'command', ['billing 1: reads int', 'reserved shop 1: writes int'], true],
    ['billing 2:', 'command', [...running, 'audit 1: reads int'], false],
    ['billing 2:', 'command', [...running, 'audit 1: reads int', 'reserved audit 2:'], true],
    ['billing 2: reads int on fresh', 'event', running, true],
    ['billing 2: reads int on fresh', 'event', [...running, 'audit 1: reads int'], true],
    ['billing 2: reads int on fresh', 'event', [...running, 'kiosk 1: writes int on fresh'], false],
    ['billing 2: reads int on fresh', 'command', [...running, 'kiosk 1: writes int on fresh'], true],
    ['billing 2: reads int, reads int on fresh', 'command', running, false],
  ])('as in "%s", of an %s and beside %j, leaves messages unread: %s', (line, kind, around, isUnread) => {
    expect(against(check(line, around, {}, { isCommand: kind === 'command' }))).toEqual(
      isUnread ? ['MESSAGES_UNREAD'] : [],
    );
  });

  test.each([
    ['orderevent', []],
    ['ordercommand', ['MESSAGES_UNREAD']],
    ['order', ['MESSAGES_UNREAD']],
  ])('with contracts of an earlier release goes by the name %s', (typeKey, expected) => {
    expect(against(check('billing 2:', running, {}, { isCommand: null, typeKey }))).toEqual(expected);
  });
});

test.each([
  ['keyed', 'int', true],
  ['keyed', 'widerKey', true],
  ['keyed', 'reorderedKey', true],
  ['keyed', 'keyedWithNote', false],
  ['int', 'keyed', false],
])('a producer that goes from %s to %s changes its key: %s', (before, after, isChanged) => {
  expect(against(check(`shop 2: writes ${after}`, [`shop 1: writes ${before}`]))).toEqual(
    isChanged ? ['KEY_CHANGED'] : [],
  );
});

test("a consumer's key may change", () => {
  expect(against(check('billing 2: reads int', ['billing 1: reads keyed']))).toEqual([]);
});

describe('a notice', () => {
  test.each([
    ['ORDERS', true],
    ['odrers', true],
    ['order', true],
    ['orders-v2', false],
    ['orders', false],
  ])('tells a reader on %s of the topic orders: %s', (topic, isNoticed) => {
    const { compatible, notices } = check(`billing 2: reads int on ${topic}`, ['shop 1: writes int']);
    expect([compatible, codesOf(notices)]).toEqual([true, isNoticed ? ['SIMILAR_TOPIC'] : []]);
  });

  test.each([
    [undefined, true, ['DECODER_DEFECT']],
    ['1.12.1', true, ['DECODER_DEFECT']],
    ['1.12.2', false, []],
  ])("of Avro's defect, for consumers on %s, leaves the answer %s", (javaAvroVersion, expected, codes) => {
    const { compatible, notices } = check('billing 2: reads pricedLines', ['shop 1: writes lines'], {
      javaAvroVersion,
    });
    expect([compatible, codesOf(notices)]).toEqual([expected, codes]);
  });
});

describe('the baseline', () => {
  const broken = ['shop 1: writes string', 'billing 1: reads int'];
  test.each([
    ['billing 2: reads int', broken, ['INCOMPATIBLE']],
    ['shop 2: writes string', broken, ['INCOMPATIBLE']],
    ['billing 2: reads int', ['retired shop 1: writes string', 'billing 1: reads int'], ['BACKLOG_UNREADABLE']],
    ['billing 2: reads int', ['presumed shop 1: writes int', 'billing 1: reads int'], ['UNKNOWN_COUNTERPART']],
  ])('lets "%s" pass beside %j', (line, around, existing) => {
    const verdict = check(line, around, { baseline: true });
    expect([verdict.compatible, codesOf(verdict.existing), against(verdict)]).toEqual([true, existing, []]);
  });

  test.each([
    ['another version of the type', 'billing 2: reads long', broken],
    ['another topic', 'billing 2: reads int, reads int on b', [...broken, 'shop 1: writes string on b']],
    ['an app that is not deployed', 'audit 1: reads int', broken],
    [
      'an upload over the deployed version',
      'billing 1: reads int',
      ['shop 1: writes string', 'added billing 1: reads int'],
    ],
    ['what is only reserved', 'billing 2: reads int', ['shop 1: writes string', 'reserved billing 2: reads int']],
    [
      'a producer that it adds',
      'billing 1: reads int, writes string',
      ['billing 1: reads int', 'added billing 1: writes string'],
    ],
  ])('does not excuse %s', (_what, line, around) => {
    expect(check(line, around, { baseline: true }).compatible).toBe(false);
  });
});

describe('a waiver', () => {
  function checkWaived(line, around) {
    const { comparisons, ...rules } = rulesOf();
    const situation = situationOf(['shop 1: writes string', 'retired kiosk 1: writes long']);
    const findings = findingsOf({ applicant: applicantOf('billing 2: reads int'), situation, comparisons }).map(keyOf);
    const waiver = { findings, reason: 'Empty', username: 'lead', expiresAt: new Date(0) };
    return checkDeployment({ ...applicantOf(line), waiver }, situationOf(around), { ...rules, comparisons });
  }

  test('covers incompatibilities and warnings, and says who gave it', () => {
    const verdict = checkWaived('billing 2: reads int', ['shop 1: writes string', 'retired kiosk 1: writes long']);
    expect([verdict.compatible, codesOf(verdict.waived)]).toEqual([true, ['INCOMPATIBLE', 'BACKLOG_UNREADABLE']]);
    expect(verdict.message).toMatch(/lead has waived 2 finding.*"Empty"/);
  });

  test.each([
    ['another counterpart', 'billing 2: reads int', 'web 1: writes string'],
    ["a counterpart's next version", 'billing 2: reads int', 'retired kiosk 2: writes long'],
    ['a counterpart that runs again', 'billing 2: reads int', 'kiosk 1: writes long'],
    ['other contracts of the version', 'billing 2: reads long', 'shop 1: writes string'],
  ])('does not cover %s', (_what, line, other) => {
    expect(checkWaived(line, [other])).toMatchObject({ compatible: false, waived: [] });
  });
});
