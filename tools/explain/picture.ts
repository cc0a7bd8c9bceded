// The rules' drawings as one picture, of a size that Graphviz lays out quickly and that people can still read.
import type { Drawing } from '../../compiler/export/dot/drawing.js';
import { type Direction, writeDot, writePart } from '../../compiler/export/dot/write.js';
import { counted } from '../../values/display.js';

const MOST_NODES = 400;
/** A net with more joins than this would be many screens wide. */
const MOST_JOINS_ACROSS = 12;

export interface Picture {
  /** One graph for each rule. */
  readonly dot: readonly string[];
  /** What had to be left out, if anything. The picture says it too. */
  readonly omission: string | null;
}

export function pictureOf(drawings: readonly Drawing[], direction?: Direction): Picture {
  const shown: Drawing[] = [];
  let room = MOST_NODES;
  for (const drawing of drawings) {
    room -= drawing.nodes.length;
    if (room < 0) break;
    shown.push(drawing);
  }
  if (shown.length === drawings.length) return { dot: graphsOf(shown, direction), omission: null };
  const omissions: string[] = [];
  if (shown.length === 0) {
    shown.push(beginningOf(drawings[0]));
    omissions.push(`${counted(drawings[0].nodes.length - shown[0].nodes.length, 'node')} of ${drawings[0].title}`);
  }
  if (shown.length < drawings.length) omissions.push(counted(drawings.length - shown.length, 'more rule'));
  const omission = `Not drawn: ${omissions.join(', and ')}`;
  return { dot: graphsOf(shown.with(0, { ...shown[0], lines: [...shown[0].lines, omission] }), direction), omission };
}

function graphsOf(drawings: readonly Drawing[], direction: Direction | undefined): string[] {
  if (drawings.length === 1) return [writeDot(drawings, direction ?? directionOf(drawings[0]))];
  return drawings.map((drawing, index) => writePart(drawing, index, direction ?? directionOf(drawing)));
}

function directionOf({ nodes }: Drawing): Direction {
  return nodes.filter(({ kind }) => kind === 'transition').length > MOST_JOINS_ACROSS ? 'TB' : 'LR';
}

/** The nodes that the first edges join. */
function beginningOf(drawing: Drawing): Drawing {
  const edges = drawing.edges.slice(0, MOST_NODES / 4);
  const ids = new Set(edges.flatMap(({ from, to }) => [from, to]));
  return { ...drawing, edges, nodes: drawing.nodes.filter(({ id }) => ids.has(id)) };
}
