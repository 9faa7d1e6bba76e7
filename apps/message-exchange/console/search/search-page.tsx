import { Heading, Loaded, Pager, parameter, Time } from '@waypost/console/page';
import type { JSX } from 'preact';
import { ChoiceFilter, chosen, Filters, TextFilter } from '../filters.js';
import { isCalled } from '../partners/partner-table.js';
import { MessageTable, PartnerLink, searchAddress, STATUSES } from '../parts.js';
import type { Tracking } from '../tracking.js';
import { titleOf } from '../wording.js';
import { Export } from './export.js';
import { findMessages, type Found, type Search } from './find-messages.js';

const [PAGE, MOST_PARTNERS, PATIENCE_MS] = [50, 10, 5000];

interface Props {
  search: Search;
  tracking: Tracking;
}

export function SearchPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const asked: Search = chosen('q', 'match', 'direction', 'status', 'erased', 'partner', 'type', 'from', 'to');
  const extent = { most: PAGE, before: parameter('before'), patienceMs: PATIENCE_MS };
  /** Exact matches come from an index, so they are tried first. */
  const load = async (search: Search): Promise<{ search: Search; found: Found }> => {
    const found = await findMessages(tracking, search, extent);
    const triesParts = search.q && search.match !== search.q && !extent.before && found.messages.length === 0;
    return triesParts ? load({ ...search, match: search.q }) : { search, found };
  };
  return (
    <>
      <Heading name={asked.q ? `Messages for “${asked.q}”` : 'Messages'} />
      <Filters isSet={Object.values(asked).some(Boolean)}>
        <ChoiceFilter
          label="Direction"
          name="direction"
          options={{ outbound: 'To partners', inbound: 'From partners' }}
        />
        <ChoiceFilter
          label="Status"
          name="status"
          options={Object.fromEntries(STATUSES.map((one) => [one, titleOf(one)]))}
        />
        <ChoiceFilter label="Erased" name="erased" options={{ false: 'No', true: 'Yes' }} />
        <TextFilter label="Partner" name="partner" />
        <TextFilter label="Type" name="type" />
        <input type="hidden" name="match" value={asked.match} />
      </Filters>
      <Loaded load={() => load(asked)}>
        {(result) => <Results {...result} tracking={tracking} before={extent.before} />}
      </Loaded>
    </>
  );
}

function Results({ search, tracking, found, before }: Props & { found: Found; before?: string }): JSX.Element {
  const { messages, restBefore, older = [] } = found;
  const isInside = search.q !== undefined && search.match === search.q;
  if (messages.length === 0 && !before && !restBefore) return <NothingFound search={search} tracking={tracking} />;
  return (
    <section class="card">
      {isInside && (
        <p class="reach">
          Searched inside references, file names and ids,{' '}
          {before && (
            <>
              from <Time at={before} />{' '}
            </>
          )}
          back to {restBefore ? <Time at={restBefore} /> : 'the oldest message'}.
        </p>
      )}
      {search.q && !isInside && (
        <p class="reach">
          These have exactly this reference, id or partner.{' '}
          <a href={searchAddress({ ...search, match: search.q })}>Search inside references and file names</a>
        </p>
      )}
      {messages.length > 0 ? (
        <>
          <Export find={(extent) => findMessages(tracking, search, extent)} />
          <MessageTable messages={messages} />
        </>
      ) : (
        <p>No message of this time matches.{restBefore && ' A partner or a last day makes the search quicker.'}</p>
      )}
      {older.length > 0 && (
        <section class="older">
          <h2>Older matches that were found on the way</h2>
          <MessageTable messages={older} />
        </section>
      )}
      <Pager
        links={{
          Newest: before && searchAddress(search),
          [isInside ? 'Search further back' : 'Older']: restBefore && searchAddress({ ...search, before: restBefore }),
        }}
      />
      {messages.length + older.length === 0 && <AlikePartners search={search} tracking={tracking} />}
    </section>
  );
}

function NothingFound({ search, tracking }: Props): JSX.Element {
  if (!Object.values(search).some(Boolean))
    return <p class="notice">There are no messages here. They appear once partners or applications send them.</p>;
  return (
    <>
      <p class="notice">
        No message matches.
        {search.q && ' References, file names and ids were searched back to the oldest message.'}
        {(search.partner ?? search.type) && ' A partner or a type must be whole, and in the same letter case.'}
      </p>
      <AlikePartners search={search} tracking={tracking} />
    </>
  );
}

function AlikePartners({ search, tracking }: Props): JSX.Element | null {
  const name = search.partner ?? search.q;
  return name === undefined ? null : (
    <Loaded load={() => tracking.partners()}>
      {(partners) => {
        const alike = partners.filter((partner) => isCalled(partner, name)).slice(0, MOST_PARTNERS);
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
  );
}
