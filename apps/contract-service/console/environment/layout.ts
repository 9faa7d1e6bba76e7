import { Graph, layout } from '@dagrejs/dagre';
import type { CheckedLink } from '../../src/console/views.js';
import type { Topic } from './selection.js';

const CHARACTER_WIDTH = 7.8;
export const LINE_HEIGHT = 18;
const LONGEST_LINE = 34;

interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
  lines: string[];
}

export type Node = Box & ({ topic: Topic } | { link: CheckedLink });

/** Its box is that of its label. */
export interface Edge extends Box {
  from: Box;
  to: Box;
  broken: boolean;
}

export interface Drawing {
  width: number;
  height: number;
  nodes: Node[];
  edges: Edge[];
}

function boxFor(texts: string[], padding: number): Box {
  const lines = texts.map((text) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}…` : text));
  const width = Math.max(...lines.map(({ length }) => length)) * CHARACTER_WIDTH + 3 * padding;
  return { x: 0, y: 0, width, height: lines.length * LINE_HEIGHT + 2 * padding, lines };
}

/** Producers on the left, topics in the middle and consumers on the right. An app that is both appears twice. */
export function lay(topics: Topic[]): Drawing {
  const size = {
    rankdir: 'LR' as const,
    nodesep: 14,
    edgesep: 8,
    ranksep: 170,
    marginx: 12,
    marginy: 12,
    width: 0,
    height: 0,
  };
  const graph = new Graph({ multigraph: true }).setGraph(size);
  const nodes = new Map<string, Node>();
  const edges: Edge[] = [];
  const add = (id: string, node: Node): [id: string, node: Node] => {
    const known = nodes.get(id) ?? node;
    nodes.set(id, known);
    graph.setNode(id, known);
    return [id, known];
  };

  for (const topic of topics) {
    const types = [...new Set(topic.links.map(({ messageType }) => messageType))];
    const notes = [...(topic.broken ? ['✕ incompatible'] : []), ...(topic.lacks ? [`? no ${topic.lacks}`] : [])];
    const lines = [topic.name, types.length === 1 ? types.join() : `${types.length} message types`, ...notes];
    const middle = add(`topic ${topic.name}`, { ...boxFor(lines, 9), topic });
    for (const link of topic.links) {
      const app = add(`${link.role} ${link.appName}`, { ...boxFor([link.appName, link.appVersion], 9), link });
      const broken = link.conflicts.length > 0;
      const label = [
        ...(types.length > 1 ? [link.messageType] : []),
        `${broken ? '✕ ' : ''}${link.messageTypeVersion}`,
      ];
      const [from, to] = link.role === 'PRODUCER' ? [app, middle] : [middle, app];
      const edge = { ...boxFor(label, 2), labelpos: 'c', from: from[1], to: to[1], broken };
      graph.setEdge(from[0], to[0], edge, String(edges.push(edge)));
    }
  }
  // Without a node before it, a topic would be drawn in the producers' column.
  for (const { name } of topics.filter(({ links }) => links.every(({ role }) => role === 'CONSUMER'))) {
    graph.setNode(`before ${name}`, { width: 0, height: 0 }).setEdge(`before ${name}`, `topic ${name}`, {});
  }
  for (const isTopic of [true, false]) {
    const alike = [...nodes.values()].filter((node) => 'topic' in node === isTopic);
    const width = Math.max(...alike.map((node) => node.width));
    for (const node of alike) node.width = width;
  }

  layout(graph);
  return { width: size.width, height: size.height, nodes: [...nodes.values()], edges };
}
