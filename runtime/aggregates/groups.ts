import type { Key } from '../../values/key.js';
import type { Entry } from '../engine/entry.js';
import type { SavedData } from '../engine/runner.js';
import type { Pane } from './pane.js';
import type { Reducer, Series } from './reducer.js';

/** Stands for one summary in each of a group's series: of one event, or of a pane's. */
interface Cell {
  readonly group: Group;
  /** The `seq` of its first event. */
  readonly first: number;
  readonly expiry: number;
  next: Cell | null;
  nextInGroup: Cell | null;
}

export interface Group {
  readonly key: Key;
  last: Entry;
  /** One for each of the rule's aggregates. */
  readonly series: readonly Series[];
  oldest: Cell | null;
  newest: Cell | null;
}

export type SavedGroups = {
  readonly groups: readonly { readonly key: Key; readonly last: Entry; readonly series: readonly SavedData[] }[];
  /** Three numbers for each cell, oldest first: its group's place in `groups`, `first` and `expiry`. */
  readonly cells: readonly number[];
};

/** The groups that have events in a window. Events expire in the order they came, so one queue serves them all. */
export class Groups {
  readonly byKey = new Map<Key, Group>();
  /** Cells, and the single values that series keep. */
  kept = 0;
  private oldest: Cell | null = null;
  private newest: Cell | null = null;

  constructor(
    private readonly reducers: readonly Reducer[],
    private readonly expires: boolean,
  ) {}

  get size(): number {
    return this.byKey.size + this.kept;
  }

  addEvent(key: Key, entry: Entry, expiry: number): Group {
    const { reducers } = this;
    const group = this.groupOf(key, entry);
    for (let at = 0; at < reducers.length; at++) this.push(group.series[at], reducers[at].add(null, entry));
    if (this.expires) this.enqueue(group, entry.seq, expiry);
    return group;
  }

  /** `columns` says where each of this rule's aggregates stands among the pane's. */
  addPane(pane: Pane, columns: readonly number[], expiry: number): void {
    for (const { key, first, last, summaries } of pane.slices.values()) {
      const group = this.groupOf(key, last);
      for (let at = 0; at < columns.length; at++) this.push(group.series[at], summaries[columns[at]] ?? null);
      this.enqueue(group, first, expiry);
    }
  }

  /** Drops what expires at or before `position`. Groups left empty are dropped too, and added to `emptied`. */
  expire(position: number, emptied: Group[] | null = null): void {
    while (this.oldest !== null && this.oldest.expiry <= position) {
      const cell = this.oldest;
      const { group } = cell;
      for (const series of group.series) {
        this.kept -= series.values;
        series.shift();
        this.kept += series.values;
      }
      this.kept--;
      this.oldest = cell.next;
      group.oldest = cell.nextInGroup;
      // Otherwise a dead cell that the collector has moved to its old space would keep all later ones alive.
      cell.next = cell.nextInGroup = null;
      if (group.oldest === null) {
        this.byKey.delete(group.key);
        emptied?.push(group);
      }
    }
    if (this.oldest === null) this.newest = null;
  }

  save(): SavedGroups {
    const groups = [...this.byKey.values()];
    const places = new Map(groups.map((group, place) => [group, place]));
    const cells: number[] = [];
    for (let cell = this.oldest; cell !== null; cell = cell.next) {
      cells.push(places.get(cell.group) as number, cell.first, cell.expiry);
    }
    return {
      groups: groups.map(({ key, last, series }) => ({ key, last, series: series.map((s) => s.save()) })),
      cells,
    };
  }

  restore(saved: SavedGroups): void {
    const groups = saved.groups.map(({ key, last, series }) => {
      const group = this.groupOf(key, last);
      group.series.forEach((target, at) => {
        target.restore(series[at]);
        this.kept += target.values;
      });
      return group;
    });
    const { cells } = saved;
    for (let at = 0; at < cells.length; at += 3) this.enqueue(groups[cells[at]], cells[at + 1], cells[at + 2]);
  }

  private groupOf(key: Key, last: Entry): Group {
    const group = this.byKey.get(key) ?? this.open(key, last);
    group.last = last;
    return group;
  }

  private open(key: Key, last: Entry): Group {
    const series = this.reducers.map((reducer) => reducer.newSeries(this.expires));
    const group = { key, last, series, oldest: null, newest: null };
    this.byKey.set(key, group);
    return group;
  }

  private push(series: Series, summary: unknown): void {
    this.kept -= series.values;
    series.push(summary);
    this.kept += series.values;
  }

  private enqueue(group: Group, first: number, expiry: number): void {
    const cell: Cell = { group, first, expiry, next: null, nextInGroup: null };
    if (this.newest === null) this.oldest = cell;
    else this.newest.next = cell;
    if (group.newest === null) group.oldest = cell;
    else group.newest.nextInGroup = cell;
    this.newest = group.newest = cell;
    this.kept++;
  }
}
