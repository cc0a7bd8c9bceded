// What a cell means where that depends on the other cells of its column.

import { detached } from '../../values/detached.js';
import { Ambiguity, Convention } from '../convention.js';
import { Fault, InputError, type ReadOptions } from '../reader.js';
import { COMMA, ONLY_INTEGERS, POINT } from '../templates/literals.js';
import { quoted } from '../text.js';
import { type CellValue, type DecimalMark, marksOf, shortDecimal, valueOfCell } from './cell.js';

/** A key column starts afresh once it has the spellings of this many fractions. */
const MAX_SPELLINGS = 1_000_000;
const HAS_MARK = /[^\deE+-]/;
const FRACTION = /^-?\d+\.\d+$/;
const MILLIONS = /^-?\d+\.\d+\.\d+$/;
const WHICH_MARK = 'say with --decimal comma or --decimal point which is the decimal mark';

export type ColumnOptions = Pick<ReadOptions, 'file' | 'stream' | 'isBatch' | 'decimal' | 'isVersion1'>;

export class Column {
  readonly mark = new Convention<DecimalMark>();
  /** Mixed once a key has a fraction that is not in its shortest spelling, and so may clash with another. */
  readonly spelling = new Convention();
  private readonly spellings = new Map<number, string>();

  constructor(
    private readonly name: string,
    /** Where semicolons separate the cells, the decimal mark is as likely to be a comma as a point. */
    private readonly isAmongSemicolons: boolean,
    private readonly isKey: boolean,
    private readonly options: ColumnOptions,
  ) {}

  read(cell: string, line: number): CellValue | Fault {
    if (this.options.isVersion1) return this.byItself(cell);
    const value = this.valueOf(cell, line);
    if (!this.isKey || typeof value !== 'number' || Number.isInteger(value)) return value;
    return this.clashOf(value, cell, line) ?? value;
  }

  /** The byte of the decimal mark with which a short decimal teaches nothing, and is just that number. */
  get plainMark(): number {
    if (this.isKey) return ONLY_INTEGERS;
    if (this.hasPoint) return POINT;
    return (this.options.decimal ?? this.mark.settled) === 'comma' ? COMMA : ONLY_INTEGERS;
  }

  /** All that a settled cell's value depends on. */
  get meaning(): string {
    return `column ${this.options.decimal} ${this.options.isVersion1}`;
  }

  /** Whether the cell means the same whatever the others show, and shows nothing itself. */
  isSettled(cell: string): boolean {
    return marksOf(cell) === undefined || /^-?\d+$/.test(cell);
  }

  private valueOf(cell: string, line: number): CellValue | Fault {
    if (cell === '' || cell.charCodeAt(0) > 57) return valueOfCell(cell);
    const number = shortDecimal(cell);
    if (!Number.isNaN(number) && (this.hasPoint || !cell.includes('.'))) return number;
    if (this.options.decimal !== undefined) return valueOfCell(cell, this.options.decimal);
    if (this.hasPoint && FRACTION.test(cell)) return valueOfCell(cell);
    const marks = marksOf(cell);
    if (marks === undefined) return valueOfCell(cell);
    if (marks === 'both') return this.ofUncertain(cell, cell.includes(',') || this.isPointInDoubt(cell));
    // What is only grouped, by spaces or by three points, may be a telephone number or an IP address.
    const showsMark = marks === 'point' || cell.includes(',') || (this.isAmongSemicolons && MILLIONS.test(cell));
    if (!showsMark) return this.ofUncertain(cell, false);
    if (this.mark.isAssumed && marks === 'comma') {
      const message = `${quoted(cell)} has a decimal comma, but earlier cells of its column were read with a point`;
      throw new InputError(`${message}; ${WHICH_MARK}`, this.options.file, line);
    }
    this.mark.show(marks);
    return valueOfCell(cell, marks);
  }

  private byItself(cell: string): CellValue | Fault {
    const { decimal } = this.options;
    const isInDoubt = decimal === undefined && cell.includes(',') && marksOf(cell) !== undefined;
    return isInDoubt
      ? new Fault('ambiguous-number', `to read ${quoted(cell)}, ${WHICH_MARK}`)
      : valueOfCell(cell, decimal);
  }

  private get hasPoint(): boolean {
    const { way, isAssumed } = this.mark;
    return (way === 'point' && !(isAssumed && this.isAmongSemicolons)) || this.options.decimal === 'point';
  }

  private isPointInDoubt(cell: string): boolean {
    return cell.includes('.') && (this.isAmongSemicolons || this.mark.way === 'mixed');
  }

  /** Unless it needs a mark, the cell can do with the usual reading, in which nothing groups thousands. */
  private ofUncertain(cell: string, needsMark: boolean): CellValue | Fault {
    const { mark } = this;
    if (mark.settled !== undefined) return valueOfCell(cell, mark.settled);
    const mayWait = mark.way === undefined && !this.options.stream && HAS_MARK.test(cell);
    if (!needsMark && !mayWait) return valueOfCell(cell);
    const message = `to read ${quoted(cell)}, ${WHICH_MARK}`;
    return new Ambiguity('ambiguous-number', message, mark, needsMark ? undefined : 'point');
  }

  private clashOf(key: number, cell: string, line: number): Fault | undefined {
    const earlier = this.spellings.get(key);
    if (earlier === cell) return undefined;
    if (earlier === undefined) {
      if (this.spellings.size === MAX_SPELLINGS) this.spellings.clear();
      this.spellings.set(key, detached(cell));
      this.spelling.keepsValues = true;
      if (cell.replace(',', '.') !== String(key)) this.spelling.show('mixed');
      return undefined;
    }
    const option = `--text ${/^[\w.:@-]+$/.test(this.name) ? this.name : JSON.stringify(this.name)}`;
    const message = `${quoted(earlier)} and ${quoted(cell)} would be one key. To keep them apart, say ${option}`;
    // A service goes on, whatever one batch holds.
    if (this.options.isBatch) return new Fault('ambiguous-key', message);
    throw new InputError(message, this.options.file, line);
  }
}
