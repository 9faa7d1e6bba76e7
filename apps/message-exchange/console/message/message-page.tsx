import { Heading, Loaded } from '@waypost/console/page';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Confirmed } from '../confirmed.js';
import { bytes, Facts, PartnerLink, StatusBadge, titleOf } from '../parts.js';
import type { Message, MessageKey, Status, Tracking } from '../tracking.js';
import { Timeline, wasCutShort } from './timeline.js';

const MEANINGS: Record<Status, string> = {
  WAITING: 'It is stored, and has not been downloaded yet.',
  OVERDUE: 'It has waited for too long, and has still not been downloaded.',
  BLOCKED: 'Its malware scan found a threat, or failed. Nobody can download it.',
  DOWNLOADED: 'Its last byte was sent. There is no receipt.',
  UNANSWERED: 'Its last byte was sent, and the receipt that its type requires has not come in time.',
  ACKNOWLEDGED: 'The receiver has confirmed it.',
  REJECTED: 'The receiver has refused it.',
  WITHDRAWN: 'It was taken back, and will never be delivered.',
  EXPIRED: 'Nobody downloaded it in time.',
  UNKNOWN: 'It was stored before statuses were kept, and may have been delivered.',
};

export function MessagePage({ tracking, ...key }: MessageKey & { tracking: Tracking }): JSX.Element {
  return (
    <>
      <Heading
        kind={key.direction === 'inbound' ? 'Message from a partner' : 'Message to a partner'}
        name={key.messageId}
      />
      <Loaded load={() => tracking.message(key)}>
        {(message, replace) => <Details message={message} tracking={tracking} replace={replace} />}
      </Loaded>
    </>
  );
}

function Details({
  message,
  tracking,
  replace,
}: {
  message: Message;
  tracking: Tracking;
  replace: (message: Message) => void;
}): JSX.Element {
  const { status, direction, bpId, scanStatus } = message;
  const summary = useRef<HTMLParagraphElement>(null);
  // The button that had the focus is gone afterwards.
  const show = (changed: Message): void => {
    replace(changed);
    setTimeout(() => summary.current?.focus());
  };
  return (
    <>
      <p ref={summary} tabIndex={-1} role="status">
        <StatusBadge status={status} />{' '}
        {wasCutShort(message) ? 'It was erased before a download had finished.' : MEANINGS[status]}
      </p>
      <div class="columns wide">
        <section class="card">
          <h2>Timeline</h2>
          <Timeline message={message} />
          <div class="controls">
            {direction === 'outbound' && (status === 'WAITING' || status === 'OVERDUE') && (
              <Confirmed
                action="Withdraw"
                question="Withdraw this message?"
                run={() => tracking.withdraw(message).then(show)}
              >
                {bpId} will never get it, and its id cannot be used again. This fails if its download has begun.
              </Confirmed>
            )}
            {!message.erasedAt && (
              <Confirmed action="Erase" question="Erase this message?" run={() => tracking.erase(message).then(show)}>
                Its payload, its metadata and a receipt's reason are removed for good, even if it has not been
                delivered. Its status and reference stay.
              </Confirmed>
            )}
          </div>
        </section>
        <section class="card">
          <h2>Description</h2>
          <Facts
            facts={{
              Partner: <PartnerLink bpId={bpId} />,
              Reference: message.partnerExternalReference,
              Type: message.messageType,
              Topic: message.topicName,
              Group: message.groupId,
              "Partner's topic": message.partnerTopic,
              Content: `${message.contentType}, ${bytes(message.size)}`,
              'Malware scan': scanStatus && titleOf(scanStatus),
              Threat: message.threat,
              'SHA-256': <code>{message.sha256}</code>,
            }}
          />
        </section>
      </div>
    </>
  );
}
