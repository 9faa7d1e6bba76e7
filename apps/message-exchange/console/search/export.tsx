import { count, TroubleNotice } from '@waypost/console/page';
import { csvOf, xlsxOf } from '@waypost/spreadsheets';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { saveFile } from '../save-file.js';
import type { Extent, Found } from './find-messages.js';

const MOST_ROWS = 50_000;
const FORMATS = { Excel: 'xlsx', CSV: 'csv' };

export function Export({ find }: { find: (extent: Extent) => Promise<Found> }): JSX.Element {
  const [state, setState] = useState<string | { error: unknown }>('');
  const [rest, setRest] = useState<{ format: string; before: string }>();
  const isRunning = typeof state === 'string' && state.startsWith('Exporting');
  const save = async (format: string, before?: string): Promise<void> => {
    setState('Exporting…');
    const onProgress = (until: string): void => setState(`Exporting, and now back at ${until.slice(0, 10)}…`);
    const { messages, restBefore } = await find({ most: MOST_ROWS, before, onProgress });
    // Without the mark, a spreadsheet would not take the CSV for UTF-8.
    const file =
      format === 'csv' ? new Blob(['\ufeff', csvOf(messages)], { type: 'text/csv' }) : await xlsxOf(messages);
    saveFile(`messages.${format}`, file);
    setRest(restBefore === undefined ? undefined : { format, before: restBefore });
    setState(`${count(messages.length, 'message')} exported.${restBefore ? ' There are older ones.' : ''}`);
  };
  const button = (label: string, format: string, before?: string): JSX.Element => (
    <button
      aria-disabled={isRunning}
      onClick={() => !isRunning && void save(format, before).catch((error: unknown) => setState({ error }))}
    >
      {label}
    </button>
  );
  return (
    <div class="controls">
      {Object.entries(FORMATS).map(([name, format]) => button(`Export to ${name}`, format))}
      {rest && button('Export the older ones', rest.format, rest.before)}
      {typeof state === 'object' ? <TroubleNotice error={state.error} /> : <span role="status">{state}</span>}
    </div>
  );
}
