import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';

export function Heading({ kind, name }: { kind: string; name: string }): JSX.Element {
  useEffect(() => void (document.title = `${name} · Waypost contracts`), [name]);
  return (
    <h1>
      <small>{kind}</small> {name}
    </h1>
  );
}

const SIGNS = { good: '✓', bad: '✕', doubt: '?' };

/** A sign and a word go with the colour. */
export function Badge({ tone, children }: { tone: keyof typeof SIGNS; children: ComponentChildren }): JSX.Element {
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

interface TabsProps {
  environments: string[];
  current?: string;
  addressFor: (environment: string) => string;
  noteFor?: (environment: string) => string | undefined;
}

export function EnvironmentTabs({ environments, current, addressFor, noteFor }: TabsProps): JSX.Element {
  return (
    <nav class="tabs" aria-label="Environments">
      {environments.map((environment) => (
        <a href={addressFor(environment)} aria-current={environment === current ? 'page' : undefined}>
          {environment} {noteFor && <small>{noteFor(environment)}</small>}
        </a>
      ))}
    </nav>
  );
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
