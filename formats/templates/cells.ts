// From a captured token to a cell of the batch. The format says what a token means; its bytes then remember that.
import { type Cell, Tag } from '../../events/batch.js';
import type { BatchBuilder } from '../../events/builder.js';
import type { Dictionary } from '../../events/dictionary.js';
import { Fault } from '../reader.js';
import { ByteTable } from './byte-table.js';
import { decimalAt, NO_NUMBERS, ONLY_INTEGERS, POINT } from './literals.js';
import { QUOTE, type Scanner, SPACE } from './scanner.js';

const BACKSLASH = 0x5c;
/** How many cells are remembered that the dictionary has no place for, such as lists. */
const MAX_OTHERS = 2 ** 12;
const MAX_MEMORIES = 256;

/** How the tokens of one slot become the cells of one path. A token includes its quotes. */
export interface CellSource {
  readonly slot: number;
  /** The definition. All else only says where it can be cut short. */
  read(token: string, line: number): Cell | Fault;
  /** Whether `read` will always give the same for this token, and learn nothing from it. */
  isSettled(token: string): boolean;
  /** Sources that have the same one read each settled token alike, whatever their input and rules. */
  readonly meaning: string | undefined;
  /** The mark with which a short decimal is just that number for now, or `ONLY_INTEGERS` or `NO_NUMBERS`. */
  decimalMark(): number;
  /** Whether that also holds within quotes. */
  readonly hasQuotedNumbers: boolean;
  /** Whether a token for which `isPlainText` holds is just that text. `first` and `length` are without the quotes. */
  isText(isQuoted: boolean, first: number, length: number): boolean;
}

/** What tokens have turned out to mean, for one dictionary. */
interface Memory {
  /** Twice a place in the dictionary, or twice a place in `others` plus one. */
  readonly known: ByteTable;
  readonly others: Cell[];
}

/** The inputs that share a dictionary share these too, by slot and meaning. Each would otherwise decode its keys anew. */
const memories = new WeakMap<Dictionary, Map<string, Memory>>();

function memoryFor(dictionary: Dictionary, { slot, meaning }: CellSource): Memory {
  const fresh = { known: new ByteTable(), others: [] };
  if (!dictionary.isShared || meaning === undefined) return fresh;
  const all = memories.get(dictionary) ?? new Map<string, Memory>();
  const key = `${slot} ${meaning}`;
  if (!all.has(key) && all.size < MAX_MEMORIES) memories.set(dictionary, all.set(key, fresh));
  return all.get(key) ?? fresh;
}

export class CellWriter {
  readonly slot: number;
  mark = NO_NUMBERS;
  /**
   * How its last short decimal stood: the byte after it, or -1 before the first; 1 if that was in quotes; and a mark that
   * is safe there. The hole that took it would take any other that stands alike.
   */
  follower = -1;
  inset = 0;
  likelyMark = ONLY_INTEGERS;
  known: ByteTable;
  private others: Cell[];
  private dictionary: Dictionary;

  constructor(
    readonly source: CellSource,
    private readonly builder: BatchBuilder,
  ) {
    this.slot = source.slot;
    this.dictionary = builder.dictionary;
    ({ known: this.known, others: this.others } = memoryFor(this.dictionary, source));
  }

  begin(): void {
    this.followMark();
    if (this.dictionary === this.builder.dictionary) return;
    this.dictionary = this.builder.dictionary;
    ({ known: this.known, others: this.others } = memoryFor(this.dictionary, this.source));
  }

  /** With a column of -1 it only checks the token. False if the library has to judge it. */
  write(scanner: Scanner, from: number, to: number, column: number, row: number): boolean {
    const { bytes } = scanner;
    const { builder } = this;
    const inset = this.source.hasQuotedNumbers && bytes[from] === QUOTE ? 1 : 0;
    const first = bytes[from + inset];
    if (first <= 0x39 && first >= 0x2d && this.mark !== NO_NUMBERS) {
      const number = decimalAt(bytes, from + inset, to - inset, this.mark);
      if (!Number.isNaN(number)) {
        this.follower = bytes[to - inset];
        this.inset = inset;
        // A comma may also be what parts the cells.
        this.likelyMark = this.mark === POINT || !Number.isInteger(number) ? this.mark : ONLY_INTEGERS;
        if (column >= 0) builder.setAsIs(builder.batch.columns[column], row, number);
        return true;
      }
    }
    const known = this.known.get(scanner.view, from, to);
    if (known < 0) return this.writeNew(scanner, from, to, column, row);
    if (column < 0) return true;
    const target = builder.batch.columns[column];
    if ((known & 1) === 0) {
      target.tags[row] = Tag.dictionary;
      target.cells[row] = known >> 1;
    } else builder.setAsIs(target, row, this.others[known >> 1]);
    return true;
  }

  private followMark(): void {
    const mark = this.source.decimalMark();
    if (mark !== this.mark) this.follower = -1;
    this.mark = mark;
  }

  private writeNew(scanner: Scanner, from: number, to: number, column: number, row: number): boolean {
    const { builder, source } = this;
    const { bytes } = scanner;
    const inset = bytes[from] === QUOTE ? 1 : 0;
    const isText =
      isPlainText(bytes, from + inset, to - inset) &&
      source.isText(inset === 1, bytes[from + inset], to - from - 2 * inset);
    if (isText && column < 0) return true;
    if (isText && !builder.recursIn(column)) {
      builder.setAscii(builder.batch.columns[column], row, bytes, from + inset, to - inset);
      return true;
    }
    const token = scanner.text(from + (isText ? inset : 0), to - (isText ? inset : 0));
    const cell = isText ? token : source.read(token, scanner.line);
    this.followMark();
    if (cell instanceof Fault) return false;
    if (column < 0) return true;
    builder.setCell(column, row, cell);
    const { tags, cells } = builder.batch.columns[column];
    const isEntry = tags[row] === Tag.dictionary;
    if (!isEntry && (tags[row] === Tag.text || this.others.length === MAX_OTHERS)) return true;
    if (!isText && !source.isSettled(token)) return true;
    const value = isEntry ? 2 * cells[row] : 2 * this.others.length + 1;
    if (this.known.set(scanner.view, from, to, value) && !isEntry) this.others.push(cell);
    return true;
  }
}

/** Whether it is printable ASCII that is not empty, and has no padding, quote or escape. */
export function isPlainText(bytes: Uint8Array, from: number, to: number): boolean {
  for (let at = from; at < to; at++) {
    const byte = bytes[at];
    if (byte < SPACE || byte > 0x7e || byte === QUOTE || byte === BACKSLASH) return false;
  }
  return from < to && bytes[from] !== SPACE && bytes[to - 1] !== SPACE;
}
