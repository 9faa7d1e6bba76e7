import { Scrolling } from '@waypost/console/page';
import type { JSX } from 'preact';
import { searchAddress, STATUSES } from '../parts.js';
import type { DailyCounts, Status } from '../tracking.js';
import { figure, titleOf } from '../wording.js';

const totalOf = (counts: DailyCounts['counts']): number => counts.reduce((sum, { count }) => sum + count, 0);

/** Stacked bars, and the same figures as a table for the keyboard and for those who cannot tell the colours apart. */
export function Chart({ counted: { days, counts } }: { counted: DailyCounts }): JSX.Element {
  const statuses = STATUSES.filter((status) => counts.some((one) => one.status === status));
  const countOf = (day: string, status?: Status): number =>
    totalOf(counts.filter((one) => one.day === day && one.status === (status ?? one.status)));
  const most = Math.max(...days.map((day) => countOf(day)));
  const addressOf = (day: string, status: Status): string => searchAddress({ status, from: day, to: day });
  return (
    <>
      <ul class="plain controls">
        {statuses.map((status) => (
          <li>
            <span class={`swatch ${status}`} /> {titleOf(status)}{' '}
            <small>{figure(totalOf(counts.filter((one) => one.status === status)))}</small>
          </li>
        ))}
      </ul>
      <div class="chart" aria-hidden="true">
        <small>{figure(most)}</small>
        <div class="bars">
          {days.map((day) => (
            <div>
              {statuses.map((status) => {
                const count = countOf(day, status);
                const [title, height] = [
                  `${day}: ${figure(count)} ${status.toLowerCase()}`,
                  `${(100 * count) / most}%`,
                ];
                return (
                  count > 0 && (
                    <a class={status} href={addressOf(day, status)} title={title} tabIndex={-1} style={{ height }} />
                  )
                );
              })}
            </div>
          ))}
        </div>
        <div class="axis">
          <small>{days[0]}</small>
          <small>{days.at(-1)}</small>
        </div>
      </div>
      <details>
        <summary>As a table</summary>
        <Scrolling label="Messages by day and status">
          <table class="grid">
            <thead>
              <tr>
                {['Day', ...statuses.map(titleOf)].map((title) => (
                  <th scope="col">{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {days.toReversed().map((day) => (
                <tr>
                  <th scope="row">{day}</th>
                  {statuses.map((status) => (
                    <td>
                      {countOf(day, status) > 0 ? (
                        <a href={addressOf(day, status)}>{figure(countOf(day, status))}</a>
                      ) : (
                        0
                      )}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scrolling>
      </details>
    </>
  );
}
