import { parameter, Trouble, type Query } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';

/** The id of a view's form of filters. */
export const FILTERS = 'filters';

/** The filters that the address has. */
export function chosen<Name extends string>(...names: Name[]): Partial<Record<Name, string>> {
  return Object.fromEntries(names.map((name) => [name, parameter(name)])) as Partial<Record<Name, string>>;
}

/** Its fields show what the address has, and sending it leads to a new address. */
export function Filters({ isSet, children }: { isSet: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <form id={FILTERS} class="controls fields" aria-label="Filters">
      {children}
      <label>
        First day (UTC) <input type="date" name="from" defaultValue={parameter('from')} />
      </label>
      <label>
        Last day <input type="date" name="to" defaultValue={parameter('to')} />
      </label>
      <button>Filter</button>
      {isSet && <a href={location.pathname}>Clear all</a>}
    </form>
  );
}

export function TextFilter({ label, name }: { label: string; name: string }): JSX.Element {
  return (
    <label>
      {label} <input name={name} size={9} defaultValue={parameter(name)} />
    </label>
  );
}

export function ChoiceFilter({
  label,
  name,
  options,
}: {
  label: string;
  name: string;
  options: Record<string, string>;
}): JSX.Element {
  return (
    <label>
      {label}
      <select name={name}>
        {Object.entries({ '': 'Any', ...options }).map(([value, text]) => (
          <option value={value} selected={value === parameter(name)}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** The form's last day is included, and the routes' `to` is not. What is no day is passed on, for the service to refuse. */
export function periodOf({ from, to }: Query): Query {
  const end = new Date(Date.parse(`${to ?? ''}T00:00:00Z`) + 86_400_000);
  if (Date.parse(from ?? '') >= end.getTime())
    throw new Trouble(`The last day, ${to ?? ''}, is before the first day, ${from ?? ''}.`, 400);
  return { from, to: Number.isNaN(end.getTime()) ? to : end.toISOString().slice(0, 10) };
}
