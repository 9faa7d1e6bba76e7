import type { Link } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { addressOfSide, crowdText, toneOf, typesOf, useOf, type DrawnTopic } from './sides.js';
import { markOf } from './topic-problems.js';

export const [WIDTH, LINE_HEIGHT] = [1130, 17];
/** The diagram's font is monospaced. */
const CHARACTER_WIDTH = 7.3;
const MOST_LINES = 7;
const GAP = 10;
/** The middle and the width of each column, on the producers' side. */
const [APPS, LABELS, TOPICS] = [
  { x: 104, width: 204 },
  { x: 324, width: 124 },
  { x: WIDTH / 2, width: 290 },
];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
  lines: string[];
}

export interface Node extends Box {
  kind: string;
  title: string;
  /** How many of its lines are its name. */
  nameLines: number;
  address: string;
  appName?: string;
}

/** Its box is that of its label. */
export interface Edge extends Box {
  from: Box;
  to: Box;
  tone: string;
}

export interface Drawing {
  height: number;
  nodes: Node[];
  edges: Edge[];
}

/** A long name is wrapped, since siblings may differ anywhere. One that is longer than any topic loses its middle. */
function wrapped(text: string, width: number): string[] {
  const length = Math.floor((width - 16) / CHARACTER_WIDTH);
  const lines =
    text.match(new RegExp(`.{1,${length}}$|.{${length >> 1},${length - 1}}[.\\-_ ]|.{${length}}`, 'gu')) ?? [];
  return lines.length > MOST_LINES ? [...lines.slice(0, 3), '…', ...lines.slice(-3)] : lines;
}

function boxIn({ x, width }: typeof APPS, texts: string[], padding: number): Box {
  const lines = texts.flatMap((text) => wrapped(text, width));
  return { x, y: 0, width, height: lines.length * LINE_HEIGHT + 2 * padding, lines };
}

function nodeIn(
  column: typeof APPS,
  [name = '', ...notes]: string[],
  rest: Pick<Node, 'kind' | 'title' | 'address' | 'appName'>,
): Node {
  return { ...boxIn(column, [name, ...notes], 7), nameLines: wrapped(name, column.width).length, ...rest };
}

/**
 * Each topic gets a band, in the given order, with its producers on the left and its consumers on the right. Each of them
 * has a row in it. An app is drawn once on a side, in the first of its rows.
 */
export function lay(topics: DrawnTopic[], environment: string): Drawing {
  const drawing: Drawing = { height: 2, nodes: [], edges: [] };
  const apps = new Map<string, Node>();
  for (const topic of topics) {
    const types = typesOf(topic.links);
    const texts = [
      topic.name,
      types.length === 1 ? types.join() : `${types.length} message types`,
      ...topic.problems.map(markOf),
    ];
    const middle = nodeIn(TOPICS, texts, {
      kind: `topic ${topic.problems[0]?.tone ?? ''}`,
      title: `Topic ${texts.join(', ')}`,
      address: addressOf('environments', environment, { topic: topic.name }),
    });
    drawing.nodes.push(middle);

    const rowsOf = (role: Link['role']): Box[][] => {
      const onSide = (column: typeof APPS): typeof APPS =>
        role === 'PRODUCER' ? column : { ...column, x: WIDTH - column.x };
      const row = (node: Node, label: string[], tone: string): Box[] => {
        const [from, to] = role === 'PRODUCER' ? [node, middle] : [middle, node];
        const edge = { ...boxIn(onSide(LABELS), label, 2), from, to, tone };
        edge.width = Math.max(0, ...edge.lines.map(({ length }) => length * CHARACTER_WIDTH + 8));
        drawing.edges.push(edge);
        if (drawing.nodes.includes(node)) return [edge];
        drawing.nodes.push(node);
        return [edge, node];
      };
      const { shown, crowd } = topic[role];
      const rows = shown.map((party) => {
        const [{ appName, appVersion }] = party;
        const title = `${appName} ${appVersion}, ${role.toLowerCase()}`;
        const address = addressOf('environments', environment, { app: appName });
        const node =
          apps.get(title) ?? nodeIn(onSide(APPS), [appName, appVersion], { kind: 'app', title, address, appName });
        apps.set(title, node);
        const { what, note } = useOf(party);
        return row(node, [...(types.length > 1 ? [what] : []), ...(note ? [note] : [])], toneOf(party));
      });
      if (crowd.length === 0) return rows;
      const [tone, lines] = [toneOf(crowd.flat()), crowdText(crowd, role)];
      const address = addressOfSide(environment, topic.name, role);
      return [
        ...rows,
        row(nodeIn(onSide(APPS), lines, { kind: `crowd ${tone}`, title: lines.join(', '), address }), [], tone),
      ];
    };
    drawing.height += placeInBand([[[middle]], rowsOf('PRODUCER'), rowsOf('CONSUMER')], drawing.height) + GAP;
  }
  return drawing;
}

/** Centres each column's rows in a band that starts at `top`, and gives the band's height. */
function placeInBand(columns: Box[][][], top: number): number {
  const heightOf = (row: Box[]): number => Math.max(...row.map(({ height }) => height)) + GAP;
  const totalOf = (rows: Box[][]): number => rows.reduce((sum, row) => sum + heightOf(row), 0);
  const band = Math.max(...columns.map(totalOf));
  for (const rows of columns) {
    let y = top + (band - totalOf(rows)) / 2;
    for (const row of rows) {
      for (const box of row) box.y = y + heightOf(row) / 2;
      y += heightOf(row);
    }
  }
  return band;
}
