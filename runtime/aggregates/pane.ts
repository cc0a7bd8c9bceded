import type { Key } from '../../values/key.js';
import type { Entry } from '../engine/entry.js';
import type { Reducer } from './reducer.js';

/** One group's events in a pane. */
export interface Slice {
  readonly key: Key;
  /** The `seq` of its first event. */
  readonly first: number;
  last: Entry;
  /** One for each of the pane's reducers. */
  readonly summaries: unknown[];
}

/** Summaries of consecutive events within one step, which enter and leave every window together. */
export class Pane {
  readonly slices = new Map<Key, Slice>();
  /** Slices, and the single values that they keep. */
  size = 0;

  constructor(
    readonly start: number,
    private readonly reducers: readonly Reducer[],
  ) {}

  add(key: Key, entry: Entry): void {
    const { reducers } = this;
    const slice = this.slices.get(key) ?? this.open(key, entry);
    slice.last = entry;
    for (let at = 0; at < reducers.length; at++) {
      const reducer = reducers[at];
      const summary = slice.summaries[at] ?? null;
      if (reducer.valuesIn) this.size -= reducer.valuesIn(summary);
      slice.summaries[at] = reducer.add(summary, entry);
      if (reducer.valuesIn) this.size += reducer.valuesIn(slice.summaries[at]);
    }
  }

  private open(key: Key, entry: Entry): Slice {
    const slice = { key, first: entry.seq, last: entry, summaries: new Array(this.reducers.length) };
    this.slices.set(key, slice);
    this.size++;
    return slice;
  }
}
