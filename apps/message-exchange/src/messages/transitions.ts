export const STATUSES = [
  'WAITING',
  'OVERDUE',
  'BLOCKED',
  'DOWNLOADED',
  'UNANSWERED',
  'ACKNOWLEDGED',
  'REJECTED',
  'WITHDRAWN',
  'EXPIRED',
  'UNKNOWN',
] as const;
export type Status = (typeof STATUSES)[number];

/** The statuses of a message that nobody has collected, and that still can be. */
export const UNCOLLECTED: Status[] = ['WAITING', 'OVERDUE'];

/** What, beside its status, decides where a message goes next. */
export interface Facts {
  /** It has not expired, and was neither withdrawn nor erased. */
  available: boolean;
  /** Its payload has been removed. */
  swept: boolean;
  /** Some of its bytes may have been sent. */
  started: boolean;
  /** All of them were. */
  downloaded: boolean;
  erased: boolean;
  /** No malware scan is pending, has failed or has found a threat. */
  deliverable: boolean;
  /** Its downloads have been recorded since it was stored. */
  tracked: boolean;
}

export type LifeEvent =
  | 'download'
  | 'acknowledge'
  | 'reject'
  | 'withdraw'
  | 'erase'
  | 'block'
  | 'unblock'
  | 'wait too long'
  | 'miss its receipt'
  | 'expire';

interface Transition {
  on: LifeEvent;
  from: Status[];
  when: Partial<Facts>;
  to: Status;
}

/** What was downloaded can be answered after it has expired, even if a crash kept the download's end from being recorded. */
const receipt = (on: LifeEvent, to: Status): Transition[] => {
  const open = { deliverable: true, erased: false };
  return [
    { on, from: ['DOWNLOADED', 'UNANSWERED', 'UNKNOWN'], when: open, to },
    { on, from: UNCOLLECTED, when: { ...open, available: true }, to },
    { on, from: [...UNCOLLECTED, 'EXPIRED'], when: { ...open, started: true }, to },
  ];
};

/**
 * Every legal change of status. The first row that fits applies, and without one the status stays.
 * The store makes its SQL from this table.
 */
export const TRANSITIONS: Transition[] = [
  // A download may end after its message has expired, and then corrects that status.
  {
    on: 'download',
    from: [...UNCOLLECTED, 'UNKNOWN', 'EXPIRED'],
    when: { started: true, downloaded: false },
    to: 'DOWNLOADED',
  },
  ...receipt('acknowledge', 'ACKNOWLEDGED'),
  ...receipt('reject', 'REJECTED'),
  { on: 'withdraw', from: UNCOLLECTED, when: { started: false, available: true }, to: 'WITHDRAWN' },
  { on: 'erase', from: UNCOLLECTED, when: { started: false, available: true }, to: 'WITHDRAWN' },
  { on: 'erase', from: UNCOLLECTED, when: {}, to: 'EXPIRED' },
  // An erased message takes no receipt, so none is missed.
  { on: 'erase', from: ['UNANSWERED'], when: {}, to: 'DOWNLOADED' },
  { on: 'block', from: [...UNCOLLECTED, 'DOWNLOADED', 'UNANSWERED', 'UNKNOWN'], when: {}, to: 'BLOCKED' },
  { on: 'unblock', from: ['BLOCKED'], when: { downloaded: true }, to: 'DOWNLOADED' },
  { on: 'unblock', from: ['BLOCKED'], when: { tracked: true }, to: 'WAITING' },
  { on: 'unblock', from: ['BLOCKED'], when: {}, to: 'UNKNOWN' },
  { on: 'wait too long', from: ['WAITING'], when: { swept: false }, to: 'OVERDUE' },
  { on: 'miss its receipt', from: ['DOWNLOADED'], when: { erased: false }, to: 'UNANSWERED' },
  { on: 'expire', from: UNCOLLECTED, when: { swept: true }, to: 'EXPIRED' },
];
