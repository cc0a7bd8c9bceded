import type { Key } from '../../values/key.js';
import type { Entry } from '../state/entry.js';
import type { SavedData } from '../state/runner.js';
import type { Pane } from './pane.js';
import type { Places } from './places.js';
import { type Column, copyOf, type Reducer, trim } from './reducer.js';

const NONE = -1;

export interface Group {
  /** Its place in the columns. A later group may have it again. */
  readonly number: number;
  readonly key: Key;
  last: Entry;
  /** Its oldest cell on each stack. */
  front: number;
  back: number;
}

/** Cells in the order they came. A cell is one event of a group, or all that a pane has of it. */
class Stack {
  count = 0;

  constructor(
    readonly groups: number[] = [],
    readonly expiries: number[] = [],
  ) {}
}

type SavedStack = { readonly groups: number[]; readonly expiries: number[] };
type SavedGroup = { readonly key: Key; readonly last: Entry } | null;

export type SavedGroups = {
  /** By number. Null stands for a number that is free. */
  readonly groups: Iterable<SavedGroup>;
  readonly front: SavedStack;
  readonly back: SavedStack;
  readonly expired: number;
  readonly columns: readonly SavedData[];
};

/** A group's key never changes, but its last event does. */
function* savedGroups(groups: readonly (Group | null)[], lasts: readonly (Entry | undefined)[]): Generator<SavedGroup> {
  for (const [number, group] of groups.entries()) yield group && { key: group.key, last: lasts[number] as Entry };
}

/**
 * The groups that have events in a window. Events expire in the order they came, so one queue serves all groups. It
 * is made of two stacks: cells enter at the back, and when the front has run out, the back is turned over in one pass.
 */
export class Groups {
  readonly byKey = new Map<Key, Group>();
  /** One for each of the rule's aggregates. */
  readonly columns: readonly Column[];
  private readonly byNumber: (Group | null)[] = [];
  private readonly freeNumbers: number[] = [];
  /** The groups by their places in the last pane, which saves hashing their keys. Some may have gone since. */
  private byPlace: (Group | null)[] = [];
  private places: Places | null = null;
  private front = new Stack();
  private back = new Stack();
  /** How many cells of the front stack have gone. */
  private expired = 0;
  /** For each cell of the front stack, its group's next one there. */
  private readonly successors: number[] = [];

  constructor(
    reducers: readonly Reducer[],
    private readonly expires: boolean,
  ) {
    this.columns = reducers.map((reducer) => reducer.newColumn(expires));
  }

  get cells(): number {
    return this.front.count - this.expired + this.back.count;
  }

  /** Cells, and the single values that columns keep. */
  get kept(): number {
    let kept = this.cells;
    for (let at = 0; at < this.columns.length; at++) kept += this.columns[at].values;
    return kept;
  }

  get size(): number {
    return this.byKey.size + this.kept;
  }

  /** Orders groups by their first events. */
  ageOf(group: Group): number {
    return group.front === NONE ? this.front.count + group.back : group.front;
  }

  addEvent(key: Key, entry: Entry, expiry: number): Group {
    const group = this.groupOf(key, entry);
    const cell = this.expires ? this.addCell(group, expiry) : NONE;
    for (const column of this.columns) column.addEvent(group.number, cell, entry);
    return group;
  }

  /** `positions` says where each of this rule's aggregates stands among the pane's. */
  addPane({ placed, places, last, summaries }: Pane, positions: readonly number[], expiry: number): void {
    const lastEntries = last.all();
    const { columns } = this;
    if (places !== this.places) [this.places, this.byPlace] = [places, []];
    const { byPlace } = this;
    while (byPlace.length < places.keys.length) byPlace.push(null);
    for (let row = 0; row < placed.length; row++) {
      const place = placed[row];
      const known = byPlace[place];
      const isLive = known !== null && this.byNumber[known.number] === known;
      const group = isLive ? known : this.groupOf(places.keys[place], lastEntries[row]);
      if (!isLive) byPlace[place] = group;
      group.last = lastEntries[row];
      const cell = this.addCell(group, expiry);
      for (let at = 0; at < columns.length; at++)
        columns[at].addSummary(group.number, cell, summaries[positions[at]], row);
    }
  }

  /**
   * Drops what expires at or before `position`. Groups left empty are dropped too, and added to `emptied`; their
   * results can be read until something is added.
   */
  expire(position: number, emptied: Group[] | null = null): void {
    while (this.nextExpiry() <= position) this.dropOldest(emptied);
  }

  dropOldest(emptied: Group[] | null): void {
    if (this.expired === this.front.count) this.turnOver();
    const cell = this.expired++;
    const group = this.groupAt(this.front, cell);
    for (const column of this.columns) column.shift(group.number, cell);
    group.front = this.successors[cell];
    if (group.front !== NONE || group.back !== NONE) return;
    this.byKey.delete(group.key);
    this.byNumber[group.number] = null;
    this.freeNumbers.push(group.number);
    emptied?.push(group);
  }

  private nextExpiry(): number {
    if (this.expired < this.front.count) return this.front.expiries[this.expired];
    return this.back.count > 0 ? this.back.expiries[0] : Infinity;
  }

  private turnOver(): void {
    const { front: spare, back } = this;
    for (const column of this.columns) column.turnOver(back.groups, back.count);
    this.front = back;
    this.back = spare;
    this.expired = spare.count = 0;
    trim(spare.groups, back.count);
    trim(spare.expiries, back.count);
    trim(this.successors, back.count);
    this.linkFront();
  }

  private linkFront(): void {
    const { front, successors } = this;
    while (successors.length < front.count) successors.push(NONE);
    for (let cell = front.count - 1; cell >= this.expired; cell--) {
      const group = this.groupAt(front, cell);
      successors[cell] = group.front;
      group.front = cell;
      group.back = NONE;
    }
  }

  private groupAt(stack: Stack, cell: number): Group {
    return this.byNumber[stack.groups[cell]] as Group;
  }

  private groupOf(key: Key, last: Entry): Group {
    const group = this.byKey.get(key) ?? this.open(this.freeNumbers.pop() ?? this.byNumber.length, key, last);
    group.last = last;
    return group;
  }

  private open(number: number, key: Key, last: Entry): Group {
    const group = { number, key, last, front: NONE, back: NONE };
    this.byKey.set(key, group);
    this.byNumber[number] = group;
    for (const column of this.columns) column.open(number);
    return group;
  }

  private addCell(group: Group, expiry: number): number {
    const { back } = this;
    const cell = back.count++;
    back.groups[cell] = group.number;
    back.expiries[cell] = expiry;
    if (group.back === NONE) group.back = cell;
    return cell;
  }

  save(): { readonly groups: Iterable<SavedGroup>; readonly [name: string]: SavedData } {
    const [front, back] = [this.front, this.back].map(({ groups, expiries, count }) => ({
      groups: copyOf(groups, count),
      expiries: copyOf(expiries, count),
    }));
    const groups = savedGroups(
      this.byNumber.slice(),
      this.byNumber.map((group) => group?.last),
    );
    return { groups, front, back, expired: this.expired, columns: this.columns.map((column) => column.save()) };
  }

  restore({ groups, front, back, expired, columns }: SavedGroups): void {
    for (const group of groups) {
      const number = this.byNumber.length;
      this.byNumber[number] = group && this.open(number, group.key, group.last);
      if (group === null) this.freeNumbers.push(number);
    }
    this.front = new Stack(front.groups, front.expiries);
    this.front.count = front.groups.length;
    this.expired = expired;
    this.linkFront();
    for (const [cell, number] of back.groups.entries())
      this.addCell(this.byNumber[number] as Group, back.expiries[cell]);
    for (const [at, column] of this.columns.entries()) column.restore(columns[at], front.groups, back.groups);
  }
}
