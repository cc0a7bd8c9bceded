// COUNT_DISTINCT and PERCENTILE have no summary of a fixed size: they put values into a bag and take them out again.
import { type Key, keyOf } from '../../values/key.js';
import type { Numeric } from '../../values/number.js';
import type { Value } from '../../values/value.js';
import type { SavedData } from '../engine/runner.js';
import { nearestRank, type Operands } from './operands.js';
import type { Reducer, Series } from './reducer.js';
import { SortedBag } from './sorted-bag.js';

type Item = Key | Numeric;
/** One value stands for itself, which spares a sliding window a collection for each event. */
type Batch<T extends Item> = T | T[] | Set<T>;

interface Bag<T extends Item> {
  readonly size: number;
  add(item: T): void;
  remove(item: T): void;
  toArray(): T[];
}

function sizeOf<T extends Item>(batch: Batch<T> | null): number {
  if (batch === null) return 0;
  if (typeof batch !== 'object') return 1;
  return Array.isArray(batch) ? batch.length : batch.size;
}

export function distinctCount(operands: Operands): Reducer<Batch<Key>> {
  const read = operands.scalars();
  return {
    add(batch, entry) {
      const key = keyOf(read(entry));
      if (key === null || key === batch) return batch;
      if (batch === null) return key;
      return (batch instanceof Set ? batch : new Set([batch as Key])).add(key);
    },
    valuesIn: sizeOf,
    newSeries: (shifts) => new BagSeries(new CountedKeys(), (bag) => bag.size, shifts),
  };
}

export function percentile(operands: Operands): Reducer<Batch<Numeric>> {
  const read = operands.numbers();
  const percent = operands.aggregate.rank ?? 0;
  const resultOf = (bag: SortedBag): Value => (bag.size === 0 ? null : bag.at(nearestRank(percent, bag.size) - 1));
  return {
    add(batch, entry) {
      const value = read(entry);
      if (value === null || batch === null) return value ?? batch;
      const values = Array.isArray(batch) ? batch : [batch as Numeric];
      values.push(value);
      return values;
    },
    valuesIn: sizeOf,
    newSeries: (shifts) => new BagSeries(new SortedBag(), resultOf, shifts),
  };
}

class CountedKeys implements Bag<Key> {
  private readonly counts = new Map<Key, number>();

  get size(): number {
    return this.counts.size;
  }

  add(key: Key): void {
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  remove(key: Key): void {
    const left = (this.counts.get(key) ?? 0) - 1;
    if (left > 0) this.counts.set(key, left);
    else this.counts.delete(key);
  }

  toArray(): Key[] {
    return [...this.counts.keys()];
  }
}

class BagSeries<T extends Item, B extends Bag<T>> implements Series<Batch<T>> {
  private readonly batches: (Batch<T> | null)[] = [];
  private oldest = 0;
  /** Values in the batches beyond the first of each, which its cell already accounts for. */
  private queued = 0;

  constructor(
    private readonly bag: B,
    private readonly resultOf: (bag: B) => Value,
    private readonly shifts: boolean,
  ) {}

  get values(): number {
    return this.shifts ? this.queued : this.bag.size;
  }

  push(batch: Batch<T> | null): void {
    if (this.shifts) this.batches.push(batch);
    if (batch === null) return;
    if (typeof batch === 'object') for (const item of batch) this.bag.add(item);
    else this.bag.add(batch);
    this.queued += sizeOf(batch) - 1;
  }

  shift(): void {
    const batch = this.batches[this.oldest];
    this.batches[this.oldest++] = null;
    if (this.oldest > 16 && this.oldest * 2 > this.batches.length) {
      this.batches.splice(0, this.oldest);
      this.oldest = 0;
    }
    if (batch === null) return;
    if (typeof batch === 'object') for (const item of batch) this.bag.remove(item);
    else this.bag.remove(batch);
    this.queued -= sizeOf(batch) - 1;
  }

  result(): Value {
    return this.resultOf(this.bag);
  }

  save(): SavedData {
    if (!this.shifts) return [this.bag.toArray()];
    return this.batches.slice(this.oldest).map((batch) => (batch instanceof Set ? [...batch] : batch));
  }

  restore(saved: SavedData): void {
    for (const batch of saved as (Batch<T> | null)[]) this.push(batch);
  }
}
