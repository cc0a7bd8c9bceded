import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import type { SavedData } from '../engine/runner.js';

/** How one aggregate is computed: a run of events becomes a summary, and a window is a queue of summaries. */
export interface Reducer<Summary = unknown> {
  /** Null is the summary of no values. May change `summary`, so nothing else may hold that yet. */
  add(summary: Summary | null, entry: Entry): Summary | null;
  /** For an aggregate that has to keep single values: how many a summary holds. */
  valuesIn?(summary: Summary | null): number;
  /** Unless `shifts`, nothing ever leaves it, and it keeps only what the result needs. */
  newSeries(shifts: boolean): Series<Summary>;
}

/** One aggregate over one group's window. It never changes a summary, as other rules may hold it too. */
export interface Series<Summary = unknown> {
  /** How many single values it keeps. */
  readonly values: number;
  push(summary: Summary | null): void;
  /** Removes the oldest summary. */
  shift(): void;
  result(): Value;
  save(): SavedData;
  restore(saved: SavedData): void;
}
