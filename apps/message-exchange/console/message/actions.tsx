import { TroubleNotice } from '@waypost/console/page';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Confirmed } from '../confirmed.js';
import { saveFile } from '../save-file.js';
import type { Message, Tracking } from '../tracking.js';
import { nameOf } from '../wording.js';
import { isUncollected } from './meaning.js';

interface Props {
  message: Message;
  tracking: Tracking;
  refresh: () => void;
}

/** Offers what this user can do with this message now. */
export function Actions(props: Props): JSX.Element {
  const { message, tracking, refresh } = props;
  const { direction, bpId, status, expiresAt, erasedAt, downloadStarted, scanStatus } = message;
  const { mayChange, mayRescan, rescanRole, hasEvidence, isScanning } = tracking.rights;
  const isGone = erasedAt !== undefined || status === 'WITHDRAWN' || Date.parse(expiresAt ?? '') <= Date.now();
  const [name, isOutbound] = [nameOf(message), direction === 'outbound'];
  const [error, setError] = useState<unknown>();
  const saveEvidence = (): void => {
    setError(undefined);
    tracking.evidence(message).then((statement) => saveFile(`${message.messageId}.jws`, statement), setError);
  };
  return (
    <>
      <div class="controls actions">
        {hasEvidence && <button onClick={saveEvidence}>Download evidence</button>}
        {mayChange && !isGone && <Extension {...props} />}
        {mayChange && !isGone && isOutbound && <Redelivery {...props} />}
        {mayRescan && !isGone && !isScanning && (scanStatus === 'SCAN_FAILED' || scanStatus === 'SCAN_PENDING') && (
          <Confirmed
            action="Release unscanned"
            question={`Release ${name} without a scan?`}
            isGrave
            run={() => tracking.rescan(message)}
            refresh={refresh}
          >
            Scanning is turned off. Applications can then download it, although nothing has checked it for malware.
          </Confirmed>
        )}
        {mayRescan && !isGone && isScanning && !isOutbound && (
          <Confirmed
            action="Scan again"
            question={`Scan ${name} again?`}
            run={() => tracking.rescan(message)}
            refresh={refresh}
          >
            Nobody can download it until the new verdict.
          </Confirmed>
        )}
        {mayChange && !isGone && isOutbound && isUncollected(message) && !downloadStarted && (
          <Confirmed
            action="Withdraw"
            question={`Withdraw ${name}?`}
            isGrave
            run={() => tracking.withdraw(message)}
            refresh={refresh}
          >
            {bpId} will never get it, and its id cannot be used again. This fails if its download has begun.
          </Confirmed>
        )}
        {mayChange && !erasedAt && (
          <Confirmed
            action="Erase"
            question={`Erase ${name}?`}
            isGrave
            run={() => tracking.erase(message)}
            refresh={refresh}
          >
            Its payload, its file name, its metadata and a receipt's reason are removed for good, even if it has not
            been delivered. Its status and reference stay.
          </Confirmed>
        )}
      </div>
      {error !== undefined && <TroubleNotice error={error} />}
      {status === 'BLOCKED' && !isGone && !mayRescan && (
        <p class="quiet">Scanning it again needs the role {rescanRole}.</p>
      )}
    </>
  );
}

function Extension({ message, tracking, refresh }: Props): JSX.Element {
  const earliest = (message.expiresAt ?? new Date().toISOString()).slice(0, 10);
  return (
    <Confirmed
      action="Extend"
      question={`Keep ${nameOf(message)} for longer?`}
      fields={
        <label>
          Last day (UTC) <input type="date" name="day" required min={earliest} max="9999-12-31" />
        </label>
      }
      run={(valueOf) => tracking.extend(message, `${valueOf('day')}T23:59:59.999Z`)}
      refresh={refresh}
    >
      It will expire at the end of this day. An extension cannot be taken back.
    </Confirmed>
  );
}

function Redelivery({ message, tracking, refresh }: Props): JSX.Element {
  // It stays the same until the exchange has confirmed the copy, so that trying again cannot deliver two.
  const copyId = useRef(crypto.randomUUID());
  const run = async (): Promise<void> => {
    await tracking.redeliver(message, copyId.current);
    copyId.current = crypto.randomUUID();
  };
  return (
    <Confirmed action="Deliver again" question={`Deliver ${nameOf(message)} again?`} run={run} refresh={refresh}>
      {message.bpId} gets a copy under a new id, and may take it for a new document.
    </Confirmed>
  );
}
