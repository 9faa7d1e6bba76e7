import { count, isReturn, Scrolling } from '@waypost/console/page';
import type { JSX, TargetedFocusEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Link, MessageTypeView } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';

const MOST_APPS = 2;

interface Props {
  view: MessageTypeView;
  environment: string;
  chosen: { reader?: string; writer?: string };
}

export function Matrix({ view, environment, chosen }: Props): JSX.Element {
  const { messageType, versions, matrix, deployed, commit, omittedVersions } = view;
  const appsOn = (version: string, role: Link['role']): Link[] =>
    deployed.filter((link) => link.messageTypeVersion === version && link.role === role);
  const isListed = (wanted?: string): boolean => versions.some(({ version }) => version === wanted);
  const hasChoice = isListed(chosen.reader) && isListed(chosen.writer);
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const cell = card.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (!cell || isReturn) return;
    cell.focus();
    cell.scrollIntoView({ block: 'center', inline: 'center' });
    card.current?.scrollIntoView();
  }, []);
  return (
    <section class="card" ref={card}>
      <h2>Which version reads which</h2>
      <p class="quiet">
        Choose a cell to see the fields that differ. Read from commit <code>{commit?.slice(0, 10)}</code>.{' '}
        {omittedVersions > 0 && `${count(omittedVersions, 'older version')} left out, none of them deployed here.`}
      </p>
      <Scrolling label="Readers by writers">
        <table class="grid matrix" onKeyDown={moveByArrow} onFocusIn={uncover}>
          <thead>
            <tr>
              <td class="quiet">Reader ↓ Writer →</td>
              {versions.map(({ version }) => (
                <th scope="col">
                  {version} <Apps links={appsOn(version, 'PRODUCER')} environment={environment} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {versions.map(({ version: reader }, row) => (
              <tr>
                <th scope="row">
                  {reader} <Apps links={appsOn(reader, 'CONSUMER')} environment={environment} />
                </th>
                {versions.map(({ version: writer }, column) => {
                  const used = view.inUse.find((pair) => pair.reader === reader && pair.writer === writer);
                  const found = used?.differences.length ?? matrix[row]?.[column] ?? null;
                  const isChosen = reader === chosen.reader && writer === chosen.writer;
                  const [tone, sign, verb] =
                    found === null
                      ? ['doubt', '?', 'cannot be compared with']
                      : found
                        ? ['bad', `✕ ${found}`, 'cannot read']
                        : ['good', '✓', 'reads'];
                  return (
                    <td class={used ? `${tone} used` : tone}>
                      <a
                        href={addressOf('message-types', messageType, { environment, reader, writer })}
                        aria-label={`${reader} ${verb} ${writer}${used ? ', in use' : ''}`}
                        aria-current={isChosen}
                        tabIndex={(hasChoice ? isChosen : row + column === 0) ? 0 : -1}
                      >
                        {sign} {used && <small>in use</small>}
                      </a>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolling>
      <p class="quiet">
        ✓ reads it · ✕ cannot read it, with the number of differences · ? unreadable schema · Arrow keys move between
        cells.
      </p>
    </section>
  );
}

/** The matrix is one stop for the Tab key, however many cells it has. */
function moveByArrow(event: KeyboardEvent): void {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target instanceof Element ? event.target.closest('td') : null;
  const row = from?.closest('tr');
  if (!step || !from || !row) return;
  const [down = 0, right = 0] = step;
  row
    .closest('table')
    ?.rows[row.rowIndex + down]?.cells[from.cellIndex + right]?.querySelector<HTMLElement>('td > a')
    ?.focus({ preventScroll: true });
  event.preventDefault();
}

/** The headers stick, so a cell is in view only once it is clear of them. */
function uncover({ target, currentTarget: table }: TargetedFocusEvent<HTMLTableElement>): void {
  const [frame, corner] = [table.parentElement, table.rows[0]?.cells[0]];
  if (!frame || !corner || !(target instanceof Element) || !target.matches('td > a:focus-visible')) return;
  frame.style.scrollPadding = `${corner.offsetHeight + 12}px 6px 6px ${corner.offsetWidth + 12}px`;
  target.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

function Apps({ links, environment }: { links: Link[]; environment: string }): JSX.Element {
  const names = [...new Set(links.map(({ appName }) => appName))];
  return (
    <ul class="plain apps">
      {names.slice(0, MOST_APPS).map((name) => (
        <li>
          <a href={addressOf('apps', name, { environment })}>{name}</a>
        </li>
      ))}
      {names.length > MOST_APPS && <li>and {names.length - MOST_APPS} more</li>}
    </ul>
  );
}
