import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';

/** The page comes with it as its title. */
export const PRODUCT = document.title;

export function Heading({ kind, name }: { kind?: string; name: string }): JSX.Element {
  useEffect(() => void (document.title = `${name} · ${PRODUCT}`), [name]);
  return (
    <h1>
      {kind && <small>{kind}</small>} {name}
    </h1>
  );
}

const SIGNS = { good: '✓', bad: '✕', doubt: '?', neutral: '•' };
export type Tone = keyof typeof SIGNS;

/** A sign and a word go with the colour. */
export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{SIGNS[tone]} </span>
      {children}
    </span>
  );
}

/** Wide content scrolls within itself, also by keyboard. */
export function Scrolling({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="scrolling" role="region" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export function Table({
  label,
  columns,
  children,
}: {
  label: string;
  columns: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    <Scrolling label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scrolling>
  );
}

interface Tab {
  title: string;
  address: string;
  note?: string;
}

export function Tabs({ label, tabs, current }: { label: string; tabs: Tab[]; current?: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ title, address, note }) => (
        <a href={address} aria-current={title === current ? 'page' : undefined}>
          {title} {note && <small>{note}</small>}
        </a>
      ))}
    </nav>
  );
}

/** Links by their titles. One without an address is left out. */
export function Pager({ links }: { links: Record<string, string | false | undefined> }): JSX.Element | null {
  const shown = Object.entries(links).flatMap(([title, address]) => (address ? <a href={address}>{title}</a> : []));
  return shown.length === 0 ? null : (
    <nav class="controls pager" aria-label="Pages">
      {shown}
    </nav>
  );
}

/** In UTC, like the days of searches and the services' logs. */
export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={new Date(at).toString()}>
      {at.slice(0, 19).replace('T', ' ')} UTC
    </time>
  );
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}
