import { Badge, count, isReturn, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CheckedLink, Link } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import type { Selection, Topic } from './selection.js';
import { anchorOf, isBroken, partiesOf } from './sides.js';

interface Props {
  topic: Topic;
  role: Link['role'];
  selection: Selection;
  environment: string;
}

/** Every producer, or every consumer, of the topic in focus. */
export function SideTable({ topic, role, selection, environment }: Props): JSX.Element | null {
  const card = useRef<HTMLElement>(null);
  // The browser has looked for the address's anchor before the data came.
  useLayoutEffect(() => {
    if (location.hash !== `#${anchorOf(role)}` || isReturn) return;
    card.current?.focus();
    card.current?.scrollIntoView();
  }, []);
  const parties = partiesOf(topic, role, selection);
  if (parties.length === 0) return null;
  const title = role === 'PRODUCER' ? 'Producers' : 'Consumers';
  return (
    <section class="card side" id={anchorOf(role)} ref={card} tabIndex={-1}>
      <h2>
        {title} <small>{count(parties.length, 'app')}</small>
      </h2>
      <Table label={title} columns={['App', 'Message type', 'Type version', 'State']}>
        {parties.flat().map((link) => (
          <tr>
            <td>
              <a href={addressOf('apps', link.appName, { environment })}>{link.appName}</a> {link.appVersion}
            </td>
            <td>
              <a href={addressOf('message-types', link.messageType, { environment })}>{link.messageType}</a>
            </td>
            <td>{link.unknown ? `probably ${link.messageTypeVersion}` : link.messageTypeVersion}</td>
            <td>{stateOf(link, topic)}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

function stateOf(link: CheckedLink, { links }: Topic): JSX.Element {
  if (isBroken(link)) return <Badge tone="bad">Incompatible</Badge>;
  if (link.unknown) return <Badge tone="doubt">Unknown</Badge>;
  if (!link.hasCounterpart) return <Badge tone="doubt">No counterpart</Badge>;
  if (links.some(({ unknown, role, messageType }) => unknown && role !== link.role && messageType === link.messageType))
    return <Badge tone="doubt">Unknown counterpart</Badge>;
  return <Badge tone="good">Compatible</Badge>;
}
