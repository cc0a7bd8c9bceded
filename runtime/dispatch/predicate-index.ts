// A predicate index reads one value from an event and finds the rules whose guard it meets.
import type { Guard, Ordering } from '../../compiler/analysis/guards.js';
import { ConstantTable } from '../../values/constant-table.js';
import { isScalar } from '../../values/kinds.js';
import type { Value } from '../../values/value.js';

/** The numbers of the subscribers that an event goes to, each once. */
export class Hits {
  readonly numbers: Int32Array;
  count = 0;
  private readonly marks: Uint8Array;
  private isSorted = true;

  constructor(subscribers: number) {
    this.numbers = new Int32Array(subscribers);
    this.marks = new Uint8Array(subscribers);
  }

  add(numbers: readonly number[], count: number = numbers.length): void {
    for (let i = 0; i < count; i++) this.addOne(numbers[i]);
  }

  addOne(number: number): void {
    if (this.marks[number] === 1) return;
    this.marks[number] = 1;
    if (this.count > 0 && number < this.numbers[this.count - 1]) this.isSorted = false;
    this.numbers[this.count++] = number;
  }

  sort(): void {
    if (!this.isSorted) this.numbers.subarray(0, this.count).sort();
  }

  clear(): void {
    while (this.count > 0) this.marks[this.numbers[--this.count]] = 0;
    this.isSorted = true;
  }
}

export interface Guarded {
  readonly guard: Guard;
  readonly subscriber: number;
}

export interface PredicateIndex {
  /** A value of an unexpected kind goes to all, whose own filters then judge and report it. */
  add(value: Exclude<Value, null>, hits: Hits): void;
  /** The one subscriber that `add` would find, where that is quick to tell; else a negative number. */
  sole(value: Exclude<Value, null>): number;
}

const NONE = -1;
const SEVERAL = -2;

function several(): number {
  return SEVERAL;
}

/** The guards are of one kind, with one subject and operator. */
export function indexFor(guarded: readonly Guarded[]): PredicateIndex {
  const [{ guard }] = guarded;
  if (guard.kind === 'among') return constantIndex(guarded);
  if (guard.kind === 'threshold') return thresholdIndex(guarded, guard.operator);
  const all = guarded.map(({ subscriber }) => subscriber);
  return { add: (value, hits) => hits.add(all, value === false ? 0 : all.length), sole: several };
}

function constantIndex(guarded: readonly Guarded[]): PredicateIndex {
  const all = guarded.map(({ subscriber }) => subscriber);
  const table = new ConstantTable<number>();
  for (const { guard, subscriber } of guarded) {
    for (const constant of guard.kind === 'among' ? guard.constants : []) table.add(constant, subscriber);
  }
  const soles = soleSubscribers(table, guarded.length);
  const sole = (value: Value): number =>
    typeof value === 'number' && value === (value | 0) && value >= 0 && value < soles.length
      ? soles[value | 0]
      : SEVERAL;
  const add: PredicateIndex['add'] = (value, hits) => {
    const subscriber = sole(value);
    if (subscriber >= 0) hits.addOne(subscriber);
    else if (subscriber === SEVERAL) {
      const found = isScalar(value) ? table.find(value) : all;
      if (found !== undefined) hits.add(found);
    }
  };
  return { add, sole };
}

/** Constants are often small whole numbers, such as codes. By each of those: its one subscriber, found without hashing. */
function soleSubscribers(table: ConstantTable<number>, guards: number): Int32Array {
  return Int32Array.from({ length: 4 * guards }, (_, value) => {
    const found = table.find(value);
    return found === undefined ? NONE : found.length === 1 ? found[0] : SEVERAL;
  });
}

function thresholdIndex(guarded: readonly Guarded[], operator: Ordering): PredicateIndex {
  // With signs turned for `<`, a value always meets the thresholds below it.
  const sign = operator.startsWith('>') ? 1 : -1;
  const isStrict = operator.length === 1;
  const sorted = guarded
    .map(({ guard, subscriber }) => ({
      threshold: guard.kind === 'threshold' ? sign * guard.threshold : 0,
      subscriber,
    }))
    .sort((a, b) => a.threshold - b.threshold);
  const thresholds = Float64Array.from(sorted, ({ threshold }) => threshold);
  const subscribers = sorted.map(({ subscriber }) => subscriber);
  const add: PredicateIndex['add'] = (value, hits) => {
    const reach = typeof value === 'number' ? sign * value : Number.POSITIVE_INFINITY;
    let met = 0;
    while (met < thresholds.length && (thresholds[met] < reach || (!isStrict && thresholds[met] === reach))) met++;
    hits.add(subscribers, met);
  };
  return { add, sole: several };
}
