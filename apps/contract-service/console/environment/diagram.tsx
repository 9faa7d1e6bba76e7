import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { addressOf } from '../addresses.js';
import { Scrolling } from '../parts.js';
import { lay, LINE_HEIGHT, type Box, type Edge, type Node } from './layout.js';
import { toneOf, type Topic } from './selection.js';

export function Diagram({ topics, environment }: { topics: Topic[]; environment: string }): JSX.Element {
  const { width, height, nodes, edges } = lay(topics);
  const drawing = useRef<SVGSVGElement>(null);
  // Where it is too wide for the screen, it opens on the topics.
  useEffect(() => {
    const frame = drawing.current?.parentElement;
    frame?.scrollTo({ left: (width - frame.clientWidth) / 2 });
  }, [width]);
  return (
    <Scrolling label="Diagram of producers, topics and consumers">
      <svg ref={drawing} class="diagram" width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
        <marker
          id="arrow"
          viewBox="0 0 10 10"
          refX="10"
          refY="5"
          markerWidth="10"
          markerHeight="10"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L10 5L0 10z" />
        </marker>
        {edges.map((edge) => (
          <path class={edge.broken ? 'line bad' : 'line'} d={pathOf(edge)} marker-end="url(#arrow)" />
        ))}
        {edges.map((edge) => (
          <g class={edge.broken ? 'label bad' : 'label'}>
            <Labelled box={edge} corner={4} />
          </g>
        ))}
        {nodes.map((node) => (
          <NodeLink node={node} environment={environment} />
        ))}
      </svg>
    </Scrolling>
  );
}

function NodeLink({ node, environment }: { node: Node; environment: string }): JSX.Element {
  const [kind, title, focus] =
    'topic' in node
      ? [
          `topic ${toneOf(node.topic)}`,
          `Topic ${[node.topic.name, ...node.lines.slice(1)].join(', ')}`,
          { topic: node.topic.name },
        ]
      : [
          'app',
          `${node.link.appName} ${node.link.appVersion}, ${node.link.role.toLowerCase()}`,
          { app: node.link.appName },
        ];
  return (
    <a class={kind} href={addressOf('environments', environment, focus)} aria-label={title}>
      <title>{title}</title>
      <Labelled box={node} corner={'topic' in node ? 20 : 4} />
    </a>
  );
}

function Labelled({ box: { x, y, width, height, lines }, corner }: { box: Box; corner: number }): JSX.Element {
  return (
    <>
      <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={corner} />
      {lines.map((line, index) => (
        <text x={x} y={y + (index - (lines.length - 1) / 2) * LINE_HEIGHT} class={index === 0 ? 'first' : undefined}>
          {line}
        </text>
      ))}
    </>
  );
}

/** Leaves and arrives level, and passes level through its label. */
function pathOf({ from, to, x, y, width }: Edge): string {
  const curve = (x1: number, y1: number, x2: number, y2: number): string =>
    `${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  return `M${curve(from.x + from.width / 2, from.y, x - width / 2, y)}L${curve(x + width / 2, y, to.x - to.width / 2 - 10, to.y)}h10`;
}
