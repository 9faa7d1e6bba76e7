import { Heading, Loaded, matches, Pager, parameter } from '@waypost/console/page';
import type { JSX } from 'preact';
import { MessageTable, PartnerLink, searchAddress, STATUSES, titleOf } from '../parts.js';
import type { Tracking } from '../tracking.js';
import { CsvExport } from './csv-export.js';
import { findMessages, type Search } from './find-messages.js';

const [PAGE, MOST_PARTNERS] = [50, 10];

export function SearchPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const search: Search = Object.fromEntries(
    ['q', 'direction', 'status', 'partner', 'type', 'from', 'to'].map((name) => [name, parameter(name)]),
  );
  const before = parameter('before');
  return (
    <>
      <Heading name={search.q ? `Messages for “${search.q}”` : 'Messages'} />
      <Filters search={search} />
      <Loaded load={() => findMessages(tracking, search, PAGE, before)}>
        {({ messages, restBefore }) =>
          messages.length === 0 && !before ? (
            <NothingFound search={search} tracking={tracking} />
          ) : (
            <section class="card">
              <CsvExport find={(most, rest) => findMessages(tracking, search, most, rest)} />
              {messages.length > 0 ? <MessageTable messages={messages} /> : <p>There are no older ones.</p>}
              <Pager
                links={{
                  Newest: before && searchAddress(search),
                  Older: restBefore && searchAddress({ ...search, before: restBefore }),
                }}
              />
            </section>
          )
        }
      </Loaded>
    </>
  );
}

function Filters({ search }: { search: Search }): JSX.Element {
  const field = (label: string, name: keyof Search, isDay = false): JSX.Element => (
    <label>
      {label}{' '}
      {isDay ? (
        <input type="date" name={name} defaultValue={search[name]} />
      ) : (
        <input name={name} size={12} defaultValue={search[name]} />
      )}
    </label>
  );
  const choice = (label: string, name: keyof Search, options: [string, string][]): JSX.Element => (
    <label>
      {label}
      <select name={name}>
        {[['', 'Any'], ...options].map(([value, text]) => (
          <option value={value} selected={value === search[name]}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <form class="controls fields" aria-label="Filters">
      <input type="hidden" name="q" value={search.q} />
      {choice('Direction', 'direction', [
        ['outbound', 'To partners'],
        ['inbound', 'From partners'],
      ])}
      {choice(
        'Status',
        'status',
        STATUSES.map((status) => [status, titleOf(status)]),
      )}
      {field('Partner', 'partner')}
      {field('Type', 'type')}
      {field('First day (UTC)', 'from', true)}
      {field('Last day', 'to', true)}
      <button>Filter</button>
      {Object.values(search).some(Boolean) && <a href={searchAddress({})}>Clear all</a>}
    </form>
  );
}

function NothingFound({ search, tracking }: { search: Search; tracking: Tracking }): JSX.Element {
  const name = search.q ?? search.partner;
  if (!Object.values(search).some(Boolean))
    return <p class="notice">There are no messages here. They appear once partners or applications send them.</p>;
  return (
    <>
      <p class="notice">
        No message matches. An id, a reference, a partner or a type must be whole, and in the same letter case.
      </p>
      {name && (
        <Loaded load={() => tracking.partners()}>
          {(partners) => {
            const alike = partners.filter(({ bpId }) => matches(bpId, name)).slice(0, MOST_PARTNERS);
            return (
              alike.length > 0 && (
                <p class="controls">
                  Partners with such a name:{' '}
                  {alike.map(({ bpId }) => (
                    <PartnerLink bpId={bpId} />
                  ))}
                </p>
              )
            );
          }}
        </Loaded>
      )}
    </>
  );
}
