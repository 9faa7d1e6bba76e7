import { Time, type Tone } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Message } from '../tracking.js';

type Step = [at: string | undefined | false, text: string, tone: Tone];

/** An erasure makes a waiting message `EXPIRED` when it cannot be called withdrawn. */
export function wasCutShort({ status, erasedAt, expiresAt }: Message): boolean {
  return status === 'EXPIRED' && erasedAt === expiresAt;
}

/** A withdrawal or an erasure ends the retention, so `expiresAt` is then its time. */
function stepsOf(message: Message): Step[] {
  const { direction, status, reason, storedAt, downloadedAt, answeredAt, expiresAt, erasedAt } = message;
  const receiver = direction === 'outbound' ? 'the partner' : 'an application';
  const isOver = expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
  const end: Step =
    status === 'WITHDRAWN'
      ? [expiresAt, 'Withdrawn before any byte was sent', 'neutral']
      : status === 'EXPIRED' && !wasCutShort(message)
        ? [expiresAt, 'Expired, undelivered', 'bad']
        : [!erasedAt && expiresAt, isOver ? 'Its payload expired' : 'Its payload will expire', 'neutral'];
  const steps: Step[] = [
    [storedAt, direction === 'outbound' ? 'Published by an application' : 'Uploaded by the partner', 'good'],
    [downloadedAt, `Downloaded by ${receiver}`, 'good'],
    status === 'REJECTED'
      ? [answeredAt, `Rejected by ${receiver}${reason ? `: ${reason}` : ''}`, 'bad']
      : [answeredAt, `Acknowledged by ${receiver}${reason ? `: ${reason}` : ''}`, 'good'],
    end,
    [erasedAt, 'Erased', 'neutral'],
  ];
  return steps.filter(([at]) => at).sort(([one], [other]) => Date.parse(one || '') - Date.parse(other || ''));
}

export function Timeline({ message }: { message: Message }): JSX.Element {
  return (
    <ol class="plain timeline" aria-label="Timeline">
      {stepsOf(message).map(([at, text, tone]) => (
        <li class={tone}>
          <div>{text}</div>
          <small>{at && <Time at={at} />}</small>
        </li>
      ))}
    </ol>
  );
}
