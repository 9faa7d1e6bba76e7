import { Table } from '@waypost/console/page';
import type { JSX } from 'preact';

const [FIRST_ROWS, MOST_ROWS] = [5, 200];

/** The first rows, which leave what follows in reach, and the others on request. */
export function FoldedTable({
  label,
  columns,
  rows,
}: {
  label: string;
  columns: string[];
  rows: JSX.Element[];
}): JSX.Element {
  return (
    <>
      <Table label={label} columns={columns}>
        {rows.slice(0, FIRST_ROWS)}
      </Table>
      {rows.length > FIRST_ROWS && (
        <details>
          <summary>{rows.length - FIRST_ROWS} more</summary>
          <Table label={`More ${label.toLowerCase()}`} columns={columns}>
            {rows.slice(FIRST_ROWS, MOST_ROWS)}
          </Table>
          {rows.length > MOST_ROWS && <p class="quiet">Filter to see the other {rows.length - MOST_ROWS}.</p>}
        </details>
      )}
    </>
  );
}
