// An experiment's speeds as an SVG bar chart, with one group of bars for each workload.
import { type ExperimentResult, type RowResult, speedOf } from '../results.js';
import { rounded } from './tables.js';

const [WIDTH, MARGIN, LINE] = [760, 16, 18];
const [BARS_LEFT, LONGEST_BAR] = [290, 370];
/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#56b4e9', '#009e73', '#cc79a7', '#999999', '#e69f00', '#d55e00'];

function text(x: number, y: number, content: string, attributes = ''): string {
  return `<text x="${x}" y="${y}" ${attributes}>${content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;
}

/** Each line of the group, drawn at a given baseline. */
function groupLines({ name, outcomes }: RowResult): ((y: number) => string)[] {
  const bars = Object.entries(outcomes).flatMap(([column, outcome], index) =>
    outcome.status === 'measured'
      ? { column, speed: speedOf(outcome.figures), colour: COLOURS[index % COLOURS.length] }
      : [],
  );
  const fastest = Math.max(...bars.map(({ speed }) => speed));
  return bars.map(({ column, speed, colour }, index) => (y): string => {
    const length = Math.max(1, Math.round((LONGEST_BAR * speed) / fastest));
    return [
      index === 0 ? text(MARGIN, y, name, 'font-weight="bold"') : '',
      text(BARS_LEFT - 8, y, column, 'text-anchor="end"'),
      `<rect x="${BARS_LEFT}" y="${y - 11}" width="${length}" height="14" fill="${colour}"/>`,
      text(BARS_LEFT + length + 6, y, rounded(speed)),
    ].join('');
  });
}

export function plot({ title, rows }: ExperimentResult): string {
  const blank = (): string => '';
  const lines = [
    (y: number): string => text(MARGIN, y, title, 'font-size="15" font-weight="bold"'),
    (y: number): string => text(MARGIN, y, 'Events a second. Each group is scaled to its fastest.', 'fill="#555"'),
    ...rows.flatMap((row) => [blank, ...groupLines(row)]),
  ];
  const height = lines.length * LINE + 2 * MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
${lines.map((line, index) => line(MARGIN + 12 + index * LINE)).join('\n')}
</svg>
`;
}
