import { PARTS } from '@waypost/registry';
import { conflictsIn, pairingsOf, tellConflict, type Pairing } from './conflicts.js';
import type { Finding, Question } from './finding.js';
import { isIncomplete, namesOf } from './interaction.js';
import { isInUpload, isSameVersion, stillCounts, type StandingContract } from './situation.js';

/** Whom the applicant's contracts meet on their topics. */
export interface Meetings {
  /** The uploads of the deployed and the reserved versions. */
  counterparts: Pairing<StandingContract>[];
  /** Once it runs, the version also reads what it writes itself. */
  itself: Pairing[];
  /** What deployed and reserved versions had before they were uploaded again. */
  replaced: Pairing[];
  backlog: Pairing[];
  unknown: Pairing[];
}

export function meetingsOf({ applicant, situation }: Question): Meetings {
  const { own = [] } = applicant;
  const all = pairingsOf(own, situation.contracts.filter(stillCounts));
  const where = (wanted: (target: StandingContract) => boolean): typeof all =>
    all.filter(({ target }) => wanted(target));
  const uploaded = (standing: StandingContract['standing'], except: typeof all): typeof all => {
    const met = [applicant, ...except.map(({ target }) => target)];
    return where((one) => one.standing === standing && isInUpload(one) && !met.some((app) => isSameVersion(app, one)));
  };
  const deployed = where((one) => one.standing === 'deployed' && isInUpload(one));
  const counterparts = [...deployed, ...uploaded('reserved', deployed)];
  return {
    counterparts,
    itself: pairingsOf(own, own).filter(({ source }) => source.role === 'CONSUMER'),
    replaced: where(({ standing, basis }) => standing !== 'retired' && basis === 'replaced'),
    backlog: [
      ...uploaded('retired', counterparts),
      ...where(({ standing, basis }) => standing === 'retired' && basis === 'replaced'),
    ],
    unknown: where((one) => one.basis === 'presumed' || isIncomplete(one)),
  };
}

export function counterpartFindings(meetings: Meetings, { comparisons }: Question): Finding[] {
  const direct = [...meetings.counterparts, ...meetings.itself];
  const unreadable = (code: Finding['code'], pairings: Pairing[], why: (name: string) => string): Finding[] =>
    conflictsIn(pairings, comparisons).map(({ source, target, conflict }) => {
      return { code, source, target, message: `${tellConflict(conflict)} ${why(namesOf([target]))}` };
    });
  return [
    ...conflictsIn(direct, comparisons).map((found): Finding => ({
      ...found,
      code: 'INCOMPATIBLE',
      message: tellConflict(found.conflict),
    })),
    ...meetings.unknown.map((pairing): Finding => {
      const message = `Not compared, because its contracts are unknown: ${namesOf([pairing.target])}.`;
      return { ...pairing, code: 'UNKNOWN_COUNTERPART', message };
    }),
    ...unreadable(
      'CONTRACT_REPLACED',
      meetings.replaced,
      (name) => `${name} was deployed or reserved with that contract, and has only been uploaded again since.`,
    ),
    ...unreadable(
      'BACKLOG_UNREADABLE',
      meetings.backlog,
      () => 'That version no longer runs, but its messages may still be on the topic.',
    ),
    ...[...direct, ...meetings.replaced].flatMap(movedTypes),
  ];
}

function movedTypes({ source, target }: Pairing): Finding[] {
  return PARTS.flatMap((part) => {
    const [own, other] = [source, target].map(
      ({ schema: { [part]: root } }) => root && 'fullName' in root && root.fullName,
    );
    if (!own || !other || own === other) return [];
    const message = `${namesOf([source])} has ${own} where ${namesOf([target])} has ${other}, so a consumer that finds its class by the writer's name fails.`;
    return { code: 'TYPE_MOVED', source, target, message };
  });
}
