import type { JSX } from 'preact';
import { lay, LINE_HEIGHT, WIDTH, type Box, type Edge } from './layout.js';
import type { DrawnTopic } from './sides.js';

export function Diagram({
  topics,
  environment,
  app,
}: {
  topics: DrawnTopic[];
  environment: string;
  app?: string;
}): JSX.Element {
  const { height, nodes, edges } = lay(topics, environment);
  return (
    <svg
      class="diagram"
      viewBox={`0 0 ${WIDTH} ${height}`}
      role="group"
      aria-label="Diagram of producers, topics and consumers"
    >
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
        <path class={`line ${edge.tone}`} d={pathOf(edge)} marker-end="url(#arrow)" />
      ))}
      {edges.map((edge) => (
        <g class={`label ${edge.tone}`}>
          <Labelled box={edge} corner={4} />
        </g>
      ))}
      {nodes.map((node) => (
        <a
          class={node.kind}
          href={node.address}
          aria-label={node.title}
          aria-current={app !== undefined && node.appName === app}
        >
          <title>{node.title}</title>
          <Labelled box={node} corner={node.x === WIDTH / 2 ? 20 : 4} bold={node.nameLines} />
        </a>
      ))}
    </svg>
  );
}

function Labelled({
  box: { x, y, width, height, lines },
  corner,
  bold = 0,
}: {
  box: Box;
  corner: number;
  bold?: number;
}): JSX.Element {
  return (
    <>
      <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={corner} />
      {lines.map((line, index) => (
        <text x={x} y={y + (index - (lines.length - 1) / 2) * LINE_HEIGHT} class={index < bold ? 'name' : undefined}>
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
