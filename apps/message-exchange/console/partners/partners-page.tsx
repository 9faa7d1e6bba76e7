import { count, Heading, HOME, Loaded, Pager, parameter, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Tracking } from '../tracking.js';
import { isCalled, isSilent, PartnerTable } from './partner-table.js';

const PAGE = 100;

export function PartnersPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const [name, silent, closed] = ['name', 'silent', 'closed'].map(parameter);
  const page = Math.max(parseInt(parameter('page') ?? '') || 1, 1);
  const addressOfPage = (number: number): string =>
    withQuery(`${HOME}/partners`, { name, silent, closed, page: String(number) });
  return (
    <>
      <Heading name="Partners" />
      <form class="controls">
        <input type="search" name="name" aria-label="Part of a name" placeholder="Part of a name" defaultValue={name} />
        <label>
          <input type="checkbox" name="silent" defaultChecked={silent !== undefined} /> Silent only
        </label>
        <label>
          <input type="checkbox" name="closed" defaultChecked={closed !== undefined} /> Closed ones too
        </label>
        <button>Filter</button>
      </form>
      <Loaded load={() => tracking.partners()}>
        {(all) => {
          const found = all.filter(
            (partner) =>
              isCalled(partner, name ?? '') &&
              (closed !== undefined || !partner.closed) &&
              (!silent || isSilent(partner)),
          );
          if (all.length === 0)
            return <p class="notice">There are no partners yet. One appears with its first poll or message.</p>;
          if (found.length === 0) return <p class="notice">No partner matches.</p>;
          return (
            <section class="card">
              <p class="quiet">{count(found.length, 'partner')}</p>
              <PartnerTable partners={found.slice((page - 1) * PAGE, page * PAGE)} />
              <Pager
                links={{
                  Previous: page > 1 && addressOfPage(page - 1),
                  Next: found.length > page * PAGE && addressOfPage(page + 1),
                }}
              />
            </section>
          );
        }}
      </Loaded>
    </>
  );
}
