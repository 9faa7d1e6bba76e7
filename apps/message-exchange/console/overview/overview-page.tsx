import { Heading, HOME, Loaded, Pager, parameter, Tabs, Time, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import { isSilent, PartnerTable } from '../partners/partner-table.js';
import { searchAddress } from '../parts.js';
import type { DailyCounts, Partner, Tracking } from '../tracking.js';
import { figure } from '../wording.js';
import { Chart } from './chart.js';

const MOST_SILENT = 5;

export function OverviewPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const span = parameter('days') ?? '14';
  const tabs = ['7', '14', '30', '90'].map((days) => ({ title: `${days} days`, address: withQuery(HOME, { days }) }));
  return (
    <>
      <Heading name="What needs attention" />
      <Tabs label="Period" tabs={tabs} current={`${span} days`} />
      <Loaded load={() => Promise.all([tracking.dailyCounts(span), tracking.partners()])}>
        {([counted, partners]) => {
          const silent = partners.filter(isSilent).sort((one, other) => other.waiting - one.waiting);
          return (
            <>
              <Attention counted={counted} silent={silent} />
              <section class="card">
                <h2>Messages by day and status</h2>
                {counted.counts.length > 0 ? <Chart counted={counted} /> : <p>No message was stored in these days.</p>}
                <p class="quiet">
                  By the day in UTC on which they were stored, with their status at <Time at={counted.countedAt} />.
                </p>
              </section>
              {silent.length > 0 && (
                <section class="card">
                  <h2>
                    Silent partners <small>have messages waiting, and have not polled for a day</small>
                  </h2>
                  <PartnerTable partners={silent.slice(0, MOST_SILENT)} />
                  <Pager links={{ 'All of them': silent.length > MOST_SILENT && `${HOME}/partners?silent=on` }} />
                </section>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function Attention({ counted, silent }: { counted: DailyCounts; silent: Partner[] }): JSX.Element {
  const { overdue, unanswered, blocked, rejected, expired, days } = counted;
  const tile = (number: number, title: string, tone: string, address: string): JSX.Element => (
    <li>
      <a class={number > 0 ? tone : 'neutral'} href={address}>
        <strong>{figure(number)}</strong> {title}
      </a>
    </li>
  );
  return (
    <ul class="plain tiles" aria-label="What needs attention">
      {tile(overdue, 'Overdue', 'doubt', searchAddress({ status: 'OVERDUE' }))}
      {tile(unanswered, 'Unanswered', 'doubt', searchAddress({ status: 'UNANSWERED' }))}
      {tile(blocked, 'Blocked', 'bad', searchAddress({ status: 'BLOCKED', erased: 'false' }))}
      {tile(rejected, 'Rejected', 'bad', searchAddress({ status: 'REJECTED', from: days[0], erased: 'false' }))}
      {tile(
        expired.count,
        'Expired',
        'bad',
        searchAddress({ status: 'EXPIRED', from: expired.storedFrom, erased: 'false' }),
      )}
      {tile(silent.length, 'Silent partners', 'doubt', `${HOME}/partners?silent=on`)}
    </ul>
  );
}
