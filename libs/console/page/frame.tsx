import type { ComponentChildren, JSX } from 'preact';
import { HOME, parameter, segments } from './addresses.js';
import { Heading, PRODUCT } from './parts.js';

interface Props {
  /** Each by its title, with the first part of its path. */
  sections: Record<string, string>;
  /** With `form`, the search box is a field of the form with that id, and is sent with its filters. */
  search: { path: string; placeholder: string; form?: string };
  /** At the end of the header. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Frame({ sections, search, aside, children }: Props): JSX.Element {
  return (
    <>
      <a class="skip" href="#content">
        Skip to the content
      </a>
      <header>
        <a class="brand" href={HOME}>
          <img src={`${HOME}/assets/icon.svg`} alt="" width="22" height="22" /> {PRODUCT}
        </a>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([title, path]) => (
            <a href={path ? `${HOME}/${path}` : HOME} aria-current={path === (segments[0] ?? '') ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <form role="search" action={HOME + search.path}>
          <input
            type="search"
            name="q"
            form={search.form}
            aria-label="Search"
            placeholder={search.placeholder}
            defaultValue={parameter('q')}
          />
          <button form={search.form}>Search</button>
        </form>
        {aside}
      </header>
      <main id="content" tabIndex={-1}>
        {children}
      </main>
    </>
  );
}

export function NoSuchPage(): JSX.Element {
  return (
    <>
      <Heading name="There is no such page" />
      <p class="notice">
        Check the address, or <a href={HOME}>go to the start</a>.
      </p>
    </>
  );
}
