import { count, TroubleNotice } from '@waypost/console/page';
import { stringify } from 'csv-stringify/browser/esm/sync';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Found } from './find-messages.js';

const MOST_ROWS = 50_000;
const COLUMNS = (
  'storedAt direction bpId messageId messageType status partnerExternalReference reason downloadedAt answeredAt ' +
  'erasedAt expiresAt contentType size sha256 topicName groupId partnerTopic scanStatus threat'
).split(' ');

export function CsvExport({ find }: { find: (most: number, before?: string) => Promise<Found> }): JSX.Element {
  const [state, setState] = useState<string | { error: unknown }>('');
  const [rest, setRest] = useState<string>();
  const isRunning = state === 'Exporting…';
  const save = async (): Promise<void> => {
    setState('Exporting…');
    const { messages, restBefore } = await find(MOST_ROWS, rest);
    // A spreadsheet would run a partner's text that starts like a formula, and without the mark would not take it for UTF-8.
    const text = stringify(messages, { header: true, columns: COLUMNS, escape_formulas: true });
    const href = URL.createObjectURL(new Blob(['\ufeff', text], { type: 'text/csv' }));
    Object.assign(document.createElement('a'), { href, download: 'messages.csv' }).click();
    setRest(restBefore);
    setState(`${count(messages.length, 'message')} exported.${restBefore ? ' There are older ones.' : ''}`);
  };
  return (
    <div class="controls">
      <button
        aria-disabled={isRunning}
        onClick={() => !isRunning && void save().catch((error: unknown) => setState({ error }))}
      >
        {rest ? 'Export the older ones' : 'Export to CSV'}
      </button>
      {typeof state === 'object' ? <TroubleNotice error={state.error} /> : <span role="status">{state}</span>}
    </div>
  );
}
