import { finiteOrNull, type Numeric } from '../../values/number.js';
import type { Value } from '../../values/value.js';
import type { Entry } from '../state/entry.js';
import type { Read } from './operands.js';
import type { Table } from './two-stacks.js';

/**
 * Each row is a count, a sum, and what rounding took from that sum. Carrying the last makes the result all but
 * independent of the order of additions. An array of nothing but numbers holds them unboxed.
 */
export class SumTable implements Table {
  readonly values = 0;
  readonly width = 3;
  /** Empty, but of fractions from the start, as V8 would recompile all that uses it when the first one came. */
  items: number[] = [0.5].slice(1);

  constructor(
    private readonly read: Read<Numeric>,
    private readonly gives: 'total' | 'mean',
  ) {}

  clear(row: number): void {
    this.set(row * 3, 0, 0, 0);
  }

  add(row: number, entry: Entry): void {
    const value = this.read(entry);
    if (value !== null) this.increase(row * 3, 1, typeof value === 'number' ? value : Number(value), 0);
  }

  /** Adds the numbers from `from` up to `to`. `rows` starts with the row for the first. */
  addNumbers(rows: Int32Array, numbers: Float64Array, from: number, to: number): void {
    for (let index = from; index < to; index++) this.increase(rows[index - from] * 3, 1, numbers[index], 0);
  }

  copy(row: number, { items }: this, fromRow: number): void {
    const at = fromRow * 3;
    this.set(row * 3, items[at], items[at + 1], items[at + 2]);
  }

  append(row: number, { items }: this, fromRow: number): void {
    const at = fromRow * 3;
    this.increase(row * 3, items[at], items[at + 1], items[at + 2]);
  }

  result(row: number): Value {
    const { items } = this;
    const total = items[row * 3 + 1] + items[row * 3 + 2];
    return finiteOrNull(this.gives === 'mean' ? total / items[row * 3] : total);
  }

  private set(at: number, count: number, sum: number, error: number): void {
    const { items } = this;
    items[at] = count;
    items[at + 1] = sum;
    items[at + 2] = error;
  }

  private increase(at: number, count: number, addend: number, error: number): void {
    const { items } = this;
    const before = items[at + 1];
    const sum = before + addend;
    const added = sum - before;
    items[at] += count;
    items[at + 1] = sum;
    items[at + 2] += error + (before - (sum - added) + (addend - added));
  }
}
