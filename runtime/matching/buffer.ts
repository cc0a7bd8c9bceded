import type { Key } from '../../values/key.js';
import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import { Lane, MeasuredLane } from './lane.js';
import { sweptKeys } from './sweep.js';

export type IsExpired = (entry: Entry) => boolean;

export function isUnconsumed(entry: Entry): boolean {
  return !entry.consumed;
}

/** Events by key. Nothing is dropped as they arrive: `sweep` does that for all keys at once. */
export class EventBuffer {
  lanes = new Map<Key | null, Lane>();
  /** The events that it holds, those that are gone but not yet freed included. */
  size = 0;
  private arrivals = 0;

  constructor(
    readonly keyOf: (entry: Entry) => Key | null,
    private readonly measure: ((entry: Entry) => Value) | null = null,
  ) {}

  get(key: Key | null): Lane | undefined {
    return this.lanes.get(key);
  }

  /** An event with no key equals none, and is not kept. */
  add(entry: Entry): void {
    const key = this.keyOf(entry);
    if (key === null) return;
    this.size++;
    this.arrivals++;
    let lane = this.lanes.get(key);
    if (lane === undefined) {
      lane = this.measure === null ? new Lane([entry]) : new MeasuredLane([entry]);
      this.lanes.set(key, lane);
    } else {
      if (lane.skipped > lane.size) this.narrow(lane, isUnconsumed);
      lane.push(entry);
    }
    if (this.measure !== null) (lane as MeasuredLane).widen(this.measure(entry));
  }

  /** Adds an event that may be older than the last, unless it is here already. */
  merge(entry: Entry): void {
    const lane = this.lanes.get(this.keyOf(entry));
    const index = lane?.before(entry.seq) ?? 0;
    if (lane === undefined || index === lane.items.length) this.add(entry);
    else if (lane.items[index].seq !== entry.seq) {
      lane.items.splice(index, 0, entry);
      this.size++;
      if (this.measure !== null) (lane as MeasuredLane).widen(this.measure(entry));
    }
  }

  /** Puts this event in the place of its key's last. */
  replace(entry: Entry): void {
    const lane = this.lanes.get(this.keyOf(entry));
    if (lane === undefined || lane.size === 0) this.add(entry);
    else {
      this.arrivals++;
      lane.replaceLast(entry);
    }
  }

  remeasure(lane: MeasuredLane): void {
    lane.lowest = Number.POSITIVE_INFINITY;
    lane.highest = Number.NEGATIVE_INFINITY;
    for (let i = lane.head; i < lane.items.length; i++) {
      if (!lane.items[i].consumed) lane.widen(this.measure?.(lane.items[i]));
    }
  }

  /** Drops expired events, those that `keep` refuses, and keys with none left. */
  sweep(isExpired: IsExpired, keep: ((entry: Entry) => boolean) | null): void {
    this.size = 0;
    this.lanes = sweptKeys(this.lanes, this.arrivals, (lane) => {
      lane.dropWhile(isExpired);
      lane.retain(keep);
      this.size += lane.size;
      return lane.size > 0;
    });
    this.arrivals = 0;
  }

  keepOnly(keep: (entry: Entry, lane: Lane) => boolean): void {
    for (const lane of this.lanes.values()) this.narrow(lane, (entry) => keep(entry, lane));
  }

  /** Drops one key's events that `keep` refuses. */
  narrow(lane: Lane, keep: (entry: Entry) => boolean): void {
    this.size -= lane.items.length;
    lane.retain(keep);
    this.size += lane.size;
  }

  *entries(): Iterable<Entry> {
    for (const lane of this.lanes.values()) yield* lane.entries();
  }
}
