import { HOME, Time, type Tone } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';
import { pathOfMessage, type Act, type AuditEntry, type Message } from '../tracking.js';
import { actorOf, deedOf } from '../wording.js';
import { wasCutShort } from './meaning.js';

interface Step extends Omit<Act, 'action'> {
  text: ComponentChildren;
  tone: Tone;
}

/** The audit list's other actions are among a message's own events. */
const CHANGES = ['EXTENDED', 'REDELIVERED', 'RESCANNED'];

function eventSteps({ direction, reason, events = [] }: Message): Step[] {
  const receiver = direction === 'outbound' ? 'the partner' : 'an application';
  const answer = `by ${receiver}${reason ? `: ${reason}` : ''}`;
  const texts: Record<string, [string, Tone]> = {
    STORED: [direction === 'outbound' ? 'Published by an application' : 'Uploaded by the partner', 'good'],
    DOWNLOADED: [`Downloaded by ${receiver}`, 'good'],
    ACKNOWLEDGED: [`Acknowledged ${answer}`, 'good'],
    REJECTED: [`Rejected ${answer}`, 'bad'],
    WITHDRAWN: ['Withdrawn before any byte was sent', 'neutral'],
    ERASED: ['Erased', 'neutral'],
  };
  return events.map((event) => {
    const [text, tone] = texts[event.action] ?? [event.action, 'neutral'];
    return { ...event, text, tone };
  });
}

/** A withdrawal or an erasure ends the retention, so `expiresAt` is then its time. */
function expirySteps(message: Message): Step[] {
  const { status, expiresAt: at, erasedAt, events = [] } = message;
  if (at === undefined) return [];
  if (status === 'EXPIRED' && !wasCutShort(message)) return [{ at, text: 'Expired, undelivered', tone: 'bad' }];
  if (erasedAt ?? events.some(({ action }) => action === 'WITHDRAWN')) return [];
  return [
    { at, text: Date.parse(at) <= Date.now() ? 'Its payload expired' : 'Its payload will expire', tone: 'neutral' },
  ];
}

export function Timeline({ message, changes }: { message: Message; changes: AuditEntry[] }): JSX.Element {
  const changeStep = (entry: AuditEntry): Step => {
    const copy = entry.copyId && HOME + pathOfMessage({ ...message, messageId: entry.copyId });
    return {
      ...entry,
      tone: 'neutral',
      text: copy ? (
        <>
          {deedOf(entry)}, as <a href={copy}>a copy</a>
        </>
      ) : (
        deedOf(entry)
      ),
    };
  };
  const steps = [
    ...eventSteps(message),
    ...changes.filter(({ action }) => CHANGES.includes(action)).map(changeStep),
    ...expirySteps(message),
  ].sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  return (
    <ol class="plain timeline" aria-label="Timeline">
      {steps.map((step) => (
        <li class={step.tone}>
          <div>{step.text}</div>
          <small>
            <Time at={step.at} />
            {actorOf(step) && <span> · {actorOf(step)}</span>}
          </small>
        </li>
      ))}
    </ol>
  );
}
