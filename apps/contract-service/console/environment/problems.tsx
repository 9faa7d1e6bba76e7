import { Badge } from '@waypost/console/page';
import type { JSX } from 'preact';
import { addressOf } from '../addresses.js';
import { appLinks } from '../app-list.js';
import { FoldedTable } from '../folded-table.js';
import { distinct, groupsOf, someOf, type Group } from '../groups.js';
import { selectedProblems, type Selection, type Topic } from './selection.js';
import { severityOf, type Case, type Problem } from './topic-problems.js';

/** A sentence names this many apps of a side, and counts any more. */
const MOST_NAMED = 3;
const FIRST_SENTENCES = 2;

/** What stands out in the diagram, in words. A topic has one row for each kind, so that none crowds out another. */
export function Problems({
  topics,
  selection,
  environment,
}: {
  topics: Topic[];
  selection: Selection;
  environment: string;
}): JSX.Element | null {
  const rows = topics
    .flatMap((topic) => selectedProblems(topic, selection))
    .sort((one, other) => severityOf(other) - severityOf(one))
    .map((problem) => <Row problem={problem} environment={environment} />);
  if (rows.length === 0) return null;
  return (
    <section class="card problems">
      <h2>
        Problems <small>{rows.length}</small>
      </h2>
      <FoldedTable label="Problems" columns={['Problem', 'Topic', 'What is wrong']} rows={rows} />
    </section>
  );
}

function Row({
  problem: { kind, title, tone, topic, cases },
  environment,
}: {
  problem: Problem;
  environment: string;
}): JSX.Element {
  const sentences = groupsOf(cases, ({ link, misfit }) => [
    link.messageType,
    misfit && [link.messageTypeVersion, misfit.messageTypeVersion, misfit.locations],
  ]).map((alike) => <Sentence kind={kind} alike={alike} environment={environment} />);
  return (
    <tr>
      <td>
        <Badge tone={tone}>{title}</Badge>
      </td>
      <td>
        <a href={addressOf('environments', environment, { topic })}>{topic}</a>
      </td>
      <td class="prose">
        <ul class="plain">{sentences.slice(0, FIRST_SENTENCES)}</ul>
        {sentences.length > FIRST_SENTENCES && (
          <details>
            <summary>{sentences.length - FIRST_SENTENCES} more on this topic</summary>
            <ul class="plain">{sentences.slice(FIRST_SENTENCES)}</ul>
          </details>
        )}
      </td>
    </tr>
  );
}

function Sentence({
  kind,
  alike,
  environment,
}: {
  kind: Problem['kind'];
  alike: Group<Case>;
  environment: string;
}): JSX.Element {
  const [{ link, misfit }] = alike;
  const { role, messageType, messageTypeVersion: reader, similarTopics } = link;
  const [done, lacked] = role === 'CONSUMER' ? ['read', 'writes'] : ['written', 'reads'];
  const own = distinct(alike.map((one) => one.link.appName));
  const writers = distinct(alike.flatMap((one) => one.misfit?.appName ?? []));
  const links = (names: string[]): JSX.Element[] =>
    appLinks(
      names.map((appName) => ({ appName })),
      environment,
    );
  const named = (names: string[]): JSX.Element[] | string =>
    names.length > MOST_NAMED ? `${names.length} apps` : links(names);
  const listed = (names: string[], noun: string): JSX.Element | false =>
    names.length > MOST_NAMED && (
      <details>
        <summary>
          The {names.length} {noun}s
        </summary>
        {links(names)}
      </details>
    );

  return (
    <li>
      {misfit && (
        <>
          {messageType} {reader}, read by {named(own)},{' '}
          {kind === 'decoder' ? 'may fail in Apache Avro 1.12.2 on' : 'does not fit'} {messageType}{' '}
          {misfit.messageTypeVersion}, written by {named(writers)}, at{' '}
          <a href={addressOf('message-types', messageType, { environment, reader, writer: misfit.messageTypeVersion })}>
            <code>{someOf(misfit.locations, 5)}</code>
          </a>
          .{kind === 'decoder' && ' This notice blocks nothing.'}
        </>
      )}
      {kind === 'unknown' && (
        <>
          {messageType} is probably {done} by {named(own)}, whose deployed contracts are unknown. Upload them to have
          them checked.
        </>
      )}
      {kind === 'alone' && (
        <>
          {messageType} is {done} by {named(own)}, and nothing here {lacked} it.
          {similarTopics.length > 0 && (
            <div>
              <Badge tone="neutral">Notice</Badge> Check the topic's name: an app {lacked} it on{' '}
              {similarTopics.map((topic, at) => (
                <>
                  {at > 0 && ', '}
                  <a href={addressOf('environments', environment, { topic })}>{topic}</a>
                </>
              ))}
              .
            </div>
          )}
        </>
      )}
      {listed(own, role.toLowerCase())}
      {listed(writers, 'producer')}
    </li>
  );
}
