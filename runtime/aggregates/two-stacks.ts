import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import type { SavedData } from '../engine/runner.js';
import type { Reducer, Series } from './reducer.js';

/** An aggregate whose summaries have a fixed size and combine associatively. They are never changed. */
export interface Monoid<Summary extends SavedData> {
  lift(entry: Entry): Summary | null;
  combine(earlier: Summary, later: Summary): Summary;
  finish(summary: Summary): Value;
  readonly ofNothing: Value;
}

export class MonoidReducer<Summary extends SavedData> implements Reducer<Summary> {
  constructor(private readonly monoid: Monoid<Summary>) {}

  add(summary: Summary | null, entry: Entry): Summary | null {
    return combined(this.monoid, summary, this.monoid.lift(entry));
  }

  newSeries(shifts: boolean): Series<Summary> {
    return new TwoStacks(this.monoid, shifts ? [] : null);
  }
}

function combined<S extends SavedData>(monoid: Monoid<S>, earlier: S | null, later: S | null): S | null {
  if (earlier === null) return later;
  return later === null ? earlier : monoid.combine(earlier, later);
}

type Stack<Summary> = (Summary | null)[];

/**
 * A queue that knows its total without ever subtracting. New summaries go on the back stack. When the front stack runs
 * out, the back one is turned over onto it, each summary combined with all that came after it.
 */
class TwoStacks<Summary extends SavedData> implements Series<Summary> {
  private front: Stack<Summary> | null = null;
  private backTotal: Summary | null = null;

  constructor(
    private readonly monoid: Monoid<Summary>,
    private back: Stack<Summary> | null,
  ) {}

  get values(): number {
    return 0;
  }

  push(summary: Summary | null): void {
    this.back?.push(summary);
    this.backTotal = combined(this.monoid, this.backTotal, summary);
  }

  shift(): void {
    if (this.front === null || this.front.length === 0) this.turnOver();
    this.front?.pop();
  }

  private turnOver(): void {
    const stack = this.back?.reverse() ?? [];
    for (let at = 1; at < stack.length; at++) stack[at] = combined(this.monoid, stack[at], stack[at - 1]);
    this.back = this.front ?? [];
    this.front = stack;
    this.backTotal = null;
  }

  result(): Value {
    const { front, monoid } = this;
    const frontTotal = front === null || front.length === 0 ? null : front[front.length - 1];
    const total = combined(monoid, frontTotal, this.backTotal);
    return total === null ? monoid.ofNothing : monoid.finish(total);
  }

  save(): SavedData {
    return [this.front?.slice() ?? null, this.back?.slice() ?? null, this.backTotal];
  }

  restore(saved: SavedData): void {
    const [front, back, backTotal] = saved as [Stack<Summary> | null, Stack<Summary> | null, Summary | null];
    this.front = front?.slice() ?? null;
    this.back = back?.slice() ?? null;
    this.backTotal = backTotal;
  }
}
