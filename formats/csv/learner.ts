// A table's template: one hole for each of the header's columns.
import { readPlainPath } from '../../runtime/access/plain.js';
import type { Path } from '../../values/name.js';
import type { LineSplitter } from '../lines.js';
import { Fault, type ReadOptions } from '../reader.js';
import type { CellSource } from '../templates/cells.js';
import type { BoundTemplate, Learner, RowTarget } from '../templates/learner.js';
import { NO_NUMBERS } from '../templates/literals.js';
import { type PathPlan, RowWriter } from '../templates/rows.js';
import { lineBreak, NEWLINE, QUOTE, RETURN, type Scanner, SPACE } from '../templates/scanner.js';
import { capture, record, repeat, type Template } from '../templates/template.js';
import type { CellValue } from './cell.js';
import type { CsvEvents } from './events.js';
import { cellBefore, cellOf, cellsBefore, looseCellBefore, paddedHole, padding } from './holes.js';
import type { Projection, Slot } from './projection.js';

/** More cells than this between the read ones are skipped faster together. */
const MAX_UNROLLED = 4;

interface RowStyle {
  /** Whether spaces stand around cells. */
  readonly isPadded: boolean;
  /** Whether rows have empty cells past the header's last. */
  readonly hasExtras: boolean;
  /** Whether quotes stand within cells that are not in quotes. */
  readonly hasLooseQuotes: boolean;
}

/** What the learner needs of the table's reader. */
export interface Table {
  /** Undefined before the header. */
  readonly events: CsvEvents | undefined;
  /** Undefined while a row is open or waits. */
  readonly lines: number | undefined;
}

export class CsvLearner implements Learner<RowStyle> {
  readonly name = 'csv';
  readonly endBytes = [NEWLINE, RETURN];

  constructor(
    private readonly table: Table,
    private readonly splitter: LineSplitter,
  ) {}

  nextLine(byte: number): number | undefined {
    return this.table.lines === undefined ? undefined : this.splitter.nextLine(byte);
  }

  skipTo(line: number): void {
    this.splitter.skipTo(line);
  }

  learn(): RowStyle | undefined {
    if (this.table.events === undefined) return undefined;
    const { header, samples } = this.table.events;
    const { delimiter } = header.parser;
    const padded = new RegExp(`(?:^|[${delimiter}]) |" `);
    const loose = new RegExp(`[^${delimiter} "] *"`);
    const unquoted = samples.texts.map((text) => text.replace(/"[^"]*"/g, '""'));
    return {
      hasLooseQuotes: unquoted.some((text) => loose.test(text)),
      isPadded: unquoted.some((text) => padded.test(text)),
      hasExtras: samples.texts.some((text) => header.parser.parse(text).length > header.names.length),
    };
  }

  bind(style: RowStyle, target: RowTarget): BoundTemplate | undefined {
    const { events } = this.table;
    if (events === undefined || !events.fields.allowsTemplates) return undefined;
    const { header, projection, fields, options, typingColumns } = events;
    const { id, type, times } = header.roles;
    const read = new Set([id, type, ...times, ...typingColumns, ...projection.slots.map(({ column }) => column)]);
    // Each column that is read has a slot of the same number.
    const sink = new RowWriter(
      {
        fields,
        options,
        slots: header.names.length,
        outerSlots: [],
        idSlots: id < 0 ? [] : [id],
        typeSlots: type < 0 ? [] : [type],
        timeSlots: times,
        typingKeys: typingColumns.map((slot) => ({ key: header.names[slot], slot })),
        paths: options.needs.paths
          .map((path) => planFor(path, projection, options))
          .filter(({ sources }) => sources.length > 0),
        hasBareText: true,
        checksAll: true,
        valueOf: cellOf,
        isGiven,
      },
      target,
    );
    return { template: rowTemplate(header.names.length, header.parser.delimiter, read, style), sink };
  }
}

function rowTemplate(width: number, delimiter: string, read: ReadonlySet<number>, style: RowStyle): Template {
  const hole = style.hasLooseQuotes ? looseCellBefore(delimiter) : cellBefore(delimiter);
  const padded = (cell: Template): Template => (style.isPadded ? [padding, cell, padding] : cell);
  const byte = delimiter.charCodeAt(0);
  const parts: Template[] = [];
  for (let column = 0; column < width; column++) {
    if (column > 0) parts.push(delimiter);
    let count = 0;
    while (column + count < width && !read.has(column + count)) count++;
    if (count > MAX_UNROLLED) {
      parts.push(cellsBefore(delimiter, count, style.isPadded ? paddedHole(hole) : hole));
      column += count - 1;
    } else {
      const cell: Template = { kind: 'plain', hole, stops: [byte, QUOTE], end: column < width - 1 ? byte : NEWLINE };
      parts.push(padded(count === 0 ? capture(column, cell) : cell));
    }
  }
  return [record(parts, style.hasExtras ? repeat(padding, delimiter) : ''), lineBreak];
}

function planFor(path: Path, projection: Projection, { knowledge }: ReadOptions): PathPlan {
  const starts = projection.startsFor(path);
  const slots = starts.flatMap((start) => start.indexes);
  return {
    path,
    sources: starts.flatMap((start) =>
      start.indexes.map((slot) => sourceOf(projection.slots[slot], path, start.next, knowledge)),
    ),
    combine(tokenOf, line) {
      const values: CellValue[] = [];
      for (const slot of slots) {
        const { column, reader } = projection.slots[slot];
        const value = reader.read(cellOf(tokenOf(column)), line);
        if (value instanceof Fault) return value;
        values[slot] = value;
      }
      return projection.read(values, path);
    },
  };
}

function sourceOf({ column, reader }: Slot, path: Path, next: number, knowledge: ReadOptions['knowledge']): CellSource {
  const isEnd = next === path.steps.length;
  return {
    slot: column,
    read(token, line) {
      const value = reader.read(cellOf(token), line);
      return value instanceof Fault ? value : readPlainPath(value, path, knowledge, next);
    },
    isSettled: (token) => reader.isSettled(cellOf(token)),
    meaning: isEnd ? reader.meaning : undefined,
    decimalMark: () => (isEnd ? reader.plainMark : NO_NUMBERS),
    hasQuotedNumbers: true,
    // No number starts with a letter, and no boolean is longer than `false`.
    isText: (_, first, length) => isEnd && first > 0x39 && length > 'false'.length,
  };
}

function isGiven(scanner: Scanner, from: number, to: number): boolean {
  const inset = scanner.bytes[from] === QUOTE ? 1 : 0;
  if (to - from === 2 * inset) return false;
  const first = scanner.bytes[from + inset];
  return (first > SPACE && first < 0x7f) || cellOf(scanner.text(from, to)).trim() !== '';
}
