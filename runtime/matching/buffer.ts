import type { Key } from '../../values/key.js';
import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import { Lane, MeasuredLane } from './lane.js';
import { sweptKeys } from './sweep.js';

export type IsExpired = (entry: Entry) => boolean;

export function isUnconsumed(entry: Entry): boolean {
  return !entry.consumed;
}

function isLane(held: Lane | Entry): held is Lane {
  return (held as Lane).items !== undefined;
}

/** Events by key. Nothing is dropped as they arrive: `sweep` does that for all keys at once. */
export class EventBuffer {
  /** Many keys have one event that nothing ever asks for. It stands alone until then, and saves making a lane. */
  private byKey = new Map<Key | null, Lane | Entry>();
  /** The events that it holds, those that are gone but not yet freed included. */
  size = 0;
  private arrivals = 0;

  constructor(
    readonly keyOf: (entry: Entry) => Key | null,
    private readonly measure: ((entry: Entry) => Value) | null = null,
  ) {}

  get(key: Key | null): Lane | undefined {
    const held = this.byKey.get(key);
    return held === undefined || isLane(held) ? held : this.open(key, held);
  }

  /** An event with no key equals none, and is not kept. */
  add(entry: Entry): void {
    const key = this.keyOf(entry);
    if (key === null) return;
    this.size++;
    this.arrivals++;
    const lane = this.get(key);
    if (lane === undefined) this.byKey.set(key, entry);
    else {
      if (lane.skipped > lane.size) this.narrow(lane, isUnconsumed);
      lane.push(entry);
      this.widen(lane, entry);
    }
  }

  /** Adds an event that may be older than the last, unless it is here already. */
  merge(entry: Entry): void {
    const lane = this.get(this.keyOf(entry));
    const index = lane?.before(entry.seq) ?? 0;
    if (lane === undefined || index === lane.items.length) this.add(entry);
    else if (lane.items[index].seq !== entry.seq) {
      lane.items.splice(index, 0, entry);
      this.size++;
      this.widen(lane, entry);
    }
  }

  /** Puts this event in the place of its key's last. */
  replace(entry: Entry): void {
    const lane = this.get(this.keyOf(entry));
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
    this.byKey = sweptKeys(this.byKey, this.arrivals, (held, stays, key) => {
      if (!stays && !isLane(held)) {
        const isKept = !isExpired(held) && (keep === null || keep(held));
        this.size += Number(isKept);
        return isKept;
      }
      const lane = isLane(held) ? held : this.open(key, held);
      lane.dropWhile(isExpired);
      lane.retain(keep);
      this.size += lane.size;
      return lane.size > 0;
    });
    this.arrivals = 0;
  }

  keepOnly(keep: (entry: Entry, lane: Lane) => boolean): void {
    for (const key of this.byKey.keys()) {
      const lane = this.get(key) as Lane;
      this.narrow(lane, (entry) => keep(entry, lane));
    }
  }

  /** Drops one key's events that `keep` refuses. */
  narrow(lane: Lane, keep: (entry: Entry) => boolean): void {
    this.size -= lane.items.length;
    lane.retain(keep);
    this.size += lane.size;
  }

  *entries(): Iterable<Entry> {
    for (const held of this.byKey.values()) yield* isLane(held) ? held.entries() : [held];
  }

  /** The keys with more than this many events. `size` is 1 or more. */
  keysWithOver(size: number): (Key | null)[] {
    const keys: (Key | null)[] = [];
    this.byKey.forEach((held, key) => {
      if (isLane(held) && held.size > size) keys.push(key);
    });
    return keys;
  }

  private open(key: Key | null, first: Entry): Lane {
    const lane = this.measure === null ? new Lane([first]) : new MeasuredLane([first]);
    this.widen(lane, first);
    this.byKey.set(key, lane);
    return lane;
  }

  private widen(lane: Lane, entry: Entry): void {
    if (this.measure !== null) (lane as MeasuredLane).widen(this.measure(entry));
  }
}
