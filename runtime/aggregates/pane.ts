import type { Key } from '../../values/key.js';
import type { Entry } from '../engine/entry.js';
import type { Reducer, Summaries } from './reducer.js';

/**
 * Consecutive events within one step, which enter and leave every window together. Each group has a row, in the order
 * of the groups' first events.
 */
export class Pane {
  readonly keys: Key[] = [];
  readonly lastEntries: Entry[] = [];
  /** One for each reducer. */
  readonly summaries: readonly Summaries[];
  private readonly rows = new Map<Key, number>();

  constructor(
    readonly start: number,
    reducers: readonly Reducer[],
  ) {
    this.summaries = reducers.map((reducer) => reducer.newSummaries());
  }

  /** Rows, and the single values that they keep. */
  get size(): number {
    let size = this.keys.length;
    for (const summaries of this.summaries) size += summaries.values;
    return size;
  }

  add(key: Key, entry: Entry): void {
    const row = this.rows.get(key) ?? this.open(key);
    this.lastEntries[row] = entry;
    for (const summaries of this.summaries) summaries.add(row, entry);
  }

  private open(key: Key): number {
    const row = this.keys.push(key) - 1;
    this.rows.set(key, row);
    for (const summaries of this.summaries) summaries.clear(row);
    return row;
  }
}
