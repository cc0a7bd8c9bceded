// Which cells of a table the rules' paths read, and as what.

import type { Unfinished } from '../../events/event.js';
import { FlatPath } from '../../runtime/access/flat-path.js';
import { isEvidence, isWholeEvent } from '../../values/evidence.js';
import { isObject, membersOf } from '../../values/kinds.js';
import { type Path, pathKeys, type Step } from '../../values/name.js';
import type { Value } from '../../values/value.js';
import type { Convention } from '../convention.js';
import { indexesOfName } from '../fields.js';
import type { ReadOptions } from '../reader.js';
import type { CellSource } from '../templates/cells.js';
import { NO_NUMBERS, ONLY_INTEGERS } from '../templates/literals.js';
import { type CellValue, cellByItself, spellingOfCell } from './cell.js';
import { Column } from './column.js';
import { columnsOf, type Header } from './header.js';

type CellReader = Pick<Column, 'read' | 'plainMark' | 'isSettled'> & Pick<CellSource, 'meaning'>;

/** One reading of one column. */
export interface Slot {
  readonly column: number;
  readonly reader: CellReader;
}

const AS_TEXT: CellReader = {
  read: (cell) => cell || null,
  plainMark: NO_NUMBERS,
  isSettled: () => true,
  meaning: 'text',
};
const AS_SPELT: CellReader = {
  read: spellingOfCell,
  plainMark: ONLY_INTEGERS,
  isSettled: () => true,
  meaning: 'spelling',
};

export class Projection {
  readonly slots: Slot[] = [];
  readonly conventions: Convention[] = [];
  /** The rules' names that stand for a column, though they may be written otherwise. */
  readonly namesFound: string[] = [];
  /** By a path's id. */
  private readonly paths: FlatPath[] = [];
  /** By column, if rules want the whole event. */
  private readonly wholeSlots: readonly number[] = [];
  private readonly readers = new Map<number, Column>();

  constructor(
    private readonly header: Pick<Header, 'names'> & Partial<Header>,
    private readonly options: ReadOptions,
    /** By a path's id, where records with different names share their columns. */
    shared?: readonly Column[],
  ) {
    const { knowledge, needs } = options;
    const { paths, uses } = needs;
    const keySteps = paths.flatMap((path) => (uses?.keys.has(path.id) ? pathKeys(path) : []));
    const keyColumns = new Set(keySteps.flatMap(({ step }) => columnsOf(step, header, knowledge)));
    const textColumns = new Set(options.text?.flatMap((name) => indexesOfName(name, header.names)));
    for (const path of paths.filter((path) => !isEvidence(path))) {
      const readerOf = (column: number): CellReader => {
        if (textColumns.has(column)) return AS_TEXT;
        if (uses?.ids.has(path.id)) return AS_SPELT;
        const reader = shared?.[path.id] ?? this.columnAt(column, keyColumns.has(column));
        const strings = uses?.strings.get(path.id);
        return strings ? besideStrings(reader, strings) : reader;
      };
      const slotsOf = (step: Step): number[] => {
        const columns = columnsOf(step, header, knowledge);
        if (columns.length > 0 && step.name.bare !== null) this.namesFound.push(step.name.bare);
        return columns.map((column) => this.slots.push({ column, reader: readerOf(column) }) - 1);
      };
      this.paths[path.id] = new FlatPath(path, header.names, knowledge, slotsOf);
    }
    if (paths.some(isWholeEvent)) this.wholeSlots = this.slotsForAll(textColumns);
  }

  startsFor(path: Path): FlatPath['starts'] {
    return this.paths[path.id]?.starts ?? [];
  }

  /** `values` has a row's value for each slot. */
  read(values: readonly Value[], path: Path): Value | Unfinished {
    const flat = this.paths[path.id];
    if (flat !== undefined) return flat.read(values);
    if (!isWholeEvent(path)) return null;
    const whole = new Map<string, Value>();
    for (const [column, slot] of this.wholeSlots.entries()) {
      const [name, value] = [this.header.names[column], values[slot]];
      if (value === null || isInObject(name, whole)) continue;
      // Columns of one name are one property with several values.
      whole.set(name, whole.has(name) ? [whole.get(name) ?? [], value].flat() : value);
    }
    return whole;
  }

  /** A column that rules read is shown as they read it. */
  private slotsForAll(textColumns: ReadonlySet<number>): number[] {
    const { header, options, slots } = this;
    const read = (cell: string): CellValue => cellByItself(cell, options.decimal, header.parser?.delimiter === ';');
    return header.names.map((_, column) => {
      const known = slots.findIndex((slot) => slot.column === column);
      return known >= 0
        ? known
        : slots.push({ column, reader: textColumns.has(column) ? AS_TEXT : { ...AS_TEXT, read, meaning: undefined } }) -
            1;
    });
  }

  private columnAt(index: number, isKey: boolean): Column {
    const known = this.readers.get(index);
    if (known) return known;
    const { names, parser } = this.header;
    const column = new Column(names[index], parser?.delimiter === ';', isKey, this.options);
    this.readers.set(index, column);
    this.conventions.push(column.mark, column.spelling);
    return column;
  }
}

/** A cell is text where its value would compare otherwise than its spelling with one of the strings. */
function besideStrings(column: Column, strings: ReadonlySet<string>): CellReader {
  return {
    read(cell, line) {
      if (cell !== '' && strings.has(cell)) return spellingOfCell(cell);
      const value = column.read(cell, line);
      return typeof value === 'number' && strings.has(String(value)) ? cell : value;
    },
    plainMark: NO_NUMBERS,
    isSettled: (cell) => column.isSettled(cell),
    meaning: `${column.meaning} ${JSON.stringify([...strings])}`,
  };
}

/** An XML element is a cell, and so is each one within it. */
function isInObject(name: string, whole: ReadonlyMap<string, Value>): boolean {
  const dot = name.indexOf('.');
  return dot > 0 && membersOf(whole.get(name.slice(0, dot)) ?? null).some(isObject);
}
