import { Heading, HOME } from '@waypost/console/page';
import type { JSX } from 'preact';
import { Facts, PartnerLink, StatusBadge } from '../parts.js';
import { Refreshed } from '../refreshed.js';
import { pathOfMessage, type AuditEntry, type Message, type MessageKey, type Tracking } from '../tracking.js';
import { bytes, nameOf, titleOf } from '../wording.js';
import { Actions } from './actions.js';
import { meaningOf } from './meaning.js';
import { Timeline } from './timeline.js';

export function MessagePage({ tracking, ...key }: MessageKey & { tracking: Tracking }): JSX.Element {
  const load = async (): Promise<{ message: Message; changes: AuditEntry[] }> => {
    const message = await tracking.message(key);
    const { entries } = await tracking.audit({ bpId: message.bpId, messageId: message.messageId });
    return { message, changes: entries.filter(({ direction }) => direction === message.direction) };
  };
  return (
    <Refreshed load={load}>
      {({ message, changes }, refresh) => (
        <>
          <Heading
            kind={key.direction === 'inbound' ? 'Message from a partner' : 'Message to a partner'}
            name={nameOf(message)}
          />
          <p tabIndex={-1} role="status">
            <StatusBadge message={message} /> {meaningOf(message)}
          </p>
          <div class="columns wide">
            <section class="card">
              <h2>Timeline</h2>
              <Timeline message={message} changes={changes} />
              <Actions message={message} tracking={tracking} refresh={refresh} />
            </section>
            <Description message={message} />
          </div>
        </>
      )}
    </Refreshed>
  );
}

function Description({ message }: { message: Message }): JSX.Element {
  const { bpId, scanStatus, copyOf } = message;
  return (
    <section class="card">
      <h2>Description</h2>
      <Facts
        facts={{
          Partner: <PartnerLink bpId={bpId} />,
          Reference: message.partnerExternalReference,
          File: message.fileName,
          Id: <code>{message.messageId}</code>,
          'Copy of': copyOf && <a href={HOME + pathOfMessage({ ...message, messageId: copyOf })}>{copyOf}</a>,
          Type: message.messageType,
          Topic: message.topicName,
          Group: message.groupId,
          "Partner's topic": message.partnerTopic,
          Content: `${message.contentType}, ${bytes(message.size)}`,
          'Malware scan': scanStatus && titleOf(scanStatus),
          Threat: message.threat,
          'SHA-256': (
            <>
              <code>{message.sha256}</code>
              {message.digestConfirmed && <small class="below">The receipt confirms it.</small>}
            </>
          ),
        }}
      />
    </section>
  );
}
