import type { Key } from '../../values/key.js';
import type { Entry } from '../state/entry.js';
import { LastEntries } from './last-entries.js';
import { Places } from './places.js';
import type { Reducer, Summaries } from './reducer.js';

/**
 * Consecutive events within one step, which enter and leave every window together. Each group has a row, in the order
 * of the groups' first events.
 */
export class Pane {
  /** By row: its group's place. */
  readonly placed: number[] = [];
  readonly last = new LastEntries();
  /** One for each reducer. */
  readonly summaries: readonly Summaries[];
  readonly places: Places;
  /** The rows of the earlier panes that had the same places. */
  private readonly rowsBefore: number;

  constructor(
    readonly start: number,
    reducers: readonly Reducer[],
    /** It must take no more events. */
    previous: Pane | null = null,
  ) {
    const isMostlyLive = previous !== null && previous.places.keys.length <= 4 * previous.placed.length;
    this.places = isMostlyLive ? previous.places : new Places();
    this.rowsBefore = isMostlyLive ? previous.rowsBefore + previous.placed.length : 0;
    this.summaries = reducers.map((reducer) => reducer.newSummaries());
  }

  /** Rows, and the single values that they keep. */
  get size(): number {
    const { summaries } = this;
    let size = this.placed.length;
    for (let i = 0; i < summaries.length; i++) size += summaries[i].values;
    return size;
  }

  add(key: Key, entry: Entry): void {
    const row = this.rowAt(this.places.of(key));
    this.last.set(row, entry);
    this.summarise(row, entry);
  }

  rowAt(place: number): number {
    const row = this.places.rows[place] - this.rowsBefore;
    return row >= 0 ? row : this.open(place);
  }

  summarise(row: number, entry: Entry): void {
    const { summaries } = this;
    for (let i = 0; i < summaries.length; i++) summaries[i].add(row, entry);
  }

  private open(place: number): number {
    const { places, summaries } = this;
    const row = this.placed.push(place) - 1;
    places.rows[place] = this.rowsBefore + row;
    for (let i = 0; i < summaries.length; i++) summaries[i].clear(row);
    return row;
  }
}
