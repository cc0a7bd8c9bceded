// Plots as inline SVG, with one row for each strategy or mode.
import { element, type XmlElement } from '../../compiler/export/xml.js';
import { figure } from './sections.js';

export interface Row {
  readonly name: string;
  /** One for each series. Empty if it was not measured. */
  readonly values: readonly number[];
}

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [360, 84, 64, 46, 28];
const SPAN = WIDTH - LEFT - RIGHT;

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7'];

function text(x: number, y: number, content: string, attributes: XmlElement['attributes'] = {}): XmlElement {
  return element('text', { x: Math.round(x), y: Math.round(y), ...attributes }, content);
}

function plot(
  title: string,
  series: readonly string[],
  rows: readonly Row[],
  marks: (values: readonly number[], y: number) => XmlElement[],
  axis: readonly XmlElement[] = [],
): XmlElement {
  const legend = series.map((name, index) => text(LEFT + index * 64, 34, `● ${name}`, { fill: COLOURS[index] }));
  const body = rows.flatMap(({ name, values }, index) => {
    const y = TOP + index * ROW + ROW / 2;
    const drawn = values.length > 0 ? marks(values, y) : [text(LEFT, y + 4, 'not measured', { class: 'faint' })];
    return [text(LEFT - 8, y + 4, name, { 'text-anchor': 'end' }), ...drawn];
  });
  const viewBox = `0 0 ${WIDTH} ${TOP + rows.length * ROW + 20}`;
  return element('svg', { viewBox, role: 'img', 'aria-label': title }, [
    text(0, 14, title, { class: 'title' }),
    ...legend,
    ...axis,
    ...body,
  ]);
}

/** Bars from zero. With one series, give no names. */
export function barPlot(title: string, series: readonly string[], rows: readonly Row[], digits?: number): XmlElement {
  const longest = Math.max(1, ...rows.flatMap(({ values }) => values));
  return plot(title, series, rows, (values, y) => {
    const height = Math.min(16, 22 / values.length);
    return values.flatMap((value, index) => {
      const [top, width] = [y + (index - values.length / 2) * height, Math.round((SPAN * value) / longest)];
      return [
        element('rect', { x: LEFT, y: top, width: Math.max(1, width), height: height - 1, fill: COLOURS[index] }),
        text(LEFT + width + 5, top + height / 2 + 3, figure(value, digits), { class: 'value' }),
      ];
    });
  });
}

/** Dots on a logarithmic axis, for positive values that rise from series to series. */
export function rangePlot(title: string, series: readonly string[], rows: readonly Row[]): XmlElement {
  const powers = rows.flatMap(({ values }) => values).map(Math.log10);
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const xOf = (value: number): number =>
    Math.round(LEFT + ((SPAN + RIGHT / 2) * (Math.log10(value) - low)) / (high - low));
  const bottom = TOP + rows.length * ROW;
  const axis = Array.from({ length: high - low + 1 }, (_, step) => 10 ** (low + step)).flatMap((tick) => [
    element('line', { x1: xOf(tick), x2: xOf(tick), y1: TOP, y2: bottom, class: 'grid' }),
    text(xOf(tick), bottom + 13, tick.toLocaleString('en', { notation: 'compact' }), {
      class: 'value',
      'text-anchor': 'middle',
    }),
  ]);
  const marks = (values: readonly number[], y: number): XmlElement[] => [
    element('line', { x1: xOf(values[0]), x2: xOf(values[values.length - 1]), y1: y, y2: y, class: 'range' }),
    ...values.map((value, index) => element('circle', { cx: xOf(value), cy: y, r: 4.5, fill: COLOURS[index] })),
  ];
  return plot(title, series, rows, marks, axis);
}
