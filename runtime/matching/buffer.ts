import type { Key } from '../../values/key.js';
import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import { Lane, MeasuredLane } from './lane.js';

export type IsExpired = (entry: Entry) => boolean;

export function isUnconsumed(entry: Entry): boolean {
  return !entry.consumed;
}

/** Events by key. Nothing is dropped as they arrive: `sweep` does that for all keys at once. */
export class EventBuffer {
  readonly lanes = new Map<Key | null, Lane>();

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
    let lane = this.lanes.get(key);
    if (lane === undefined) {
      lane = this.measure === null ? new Lane([entry]) : new MeasuredLane([entry]);
      this.lanes.set(key, lane);
    } else {
      if (lane.skipped > lane.size) lane.retain(isUnconsumed);
      lane.items.push(entry);
    }
    if (this.measure !== null) (lane as MeasuredLane).widen(this.measure(entry));
  }

  /** Keeps this event alone for its key. */
  replace(entry: Entry): void {
    const lane = this.lanes.get(this.keyOf(entry));
    if (lane === undefined) this.add(entry);
    else lane.items[0] = entry;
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
    this.lanes.forEach((lane, key) => {
      const { items } = lane;
      while (lane.head < items.length && isExpired(items[lane.head])) lane.head++;
      if (lane.size > 0) lane.retain(keep);
      if (lane.size === 0) this.lanes.delete(key);
    });
  }

  get size(): number {
    let size = 0;
    for (const lane of this.lanes.values()) size += lane.items.length;
    return size;
  }

  *entries(): Iterable<Entry> {
    for (const lane of this.lanes.values()) yield* lane.entries();
  }
}
