import { Counters } from '../../compiler/emit/counters.js';
import type { Key } from '../../values/key.js';
import type { Entry } from '../state/entry.js';
import { KeyBuffer } from './key-buffer.js';
import { sweptKeys } from './sweep.js';

export type IsExpired = (entry: Entry) => boolean;

export function isUnconsumed(entry: Entry): boolean {
  return !entry.consumed;
}

/** Many keys have one event that nothing ever asks for. It stands alone until then, and saves making a key buffer. */
type Stored = KeyBuffer | Entry;

function isKeyBuffer(held: Stored): held is KeyBuffer {
  return (held as KeyBuffer).items !== undefined;
}

/** Events by key. Nothing is dropped as they arrive: `sweep` does that for all keys at once. */
export class EventBuffer {
  /** No event in it is later than `newestIn[newestAt]`, which a rule can read without a look at the buffer. */
  readonly newestIn: Float64Array;
  readonly newestAt: number;
  /** Null while it has no key but `soleKey`. */
  private byKey: Map<Key | null, Stored> | null = null;
  private soleKey: Key | null = null;
  private sole: Stored | undefined = undefined;
  /** The events that it holds, those that are gone but not yet freed included. */
  size = 0;
  private arrivals = 0;

  constructor(readonly keyOf: (entry: Entry) => Key | null) {
    ({ array: this.newestIn, start: this.newestAt } = new Counters(1));
    this.newestIn[this.newestAt] = Number.NEGATIVE_INFINITY;
  }

  get(key: Key | null): KeyBuffer | undefined {
    const held = this.byKey !== null ? this.byKey.get(key) : key === this.soleKey ? this.sole : undefined;
    return held === undefined || isKeyBuffer(held) ? held : this.open(key, held);
  }

  /** An event with no key equals none, and is not kept. */
  add(entry: Entry): void {
    const key = this.keyOf(entry);
    if (key === null) return;
    this.size++;
    this.note(entry);
    const keyBuffer = this.get(key);
    if (keyBuffer === undefined) this.put(key, entry);
    else {
      if (keyBuffer.skipped > keyBuffer.size) this.narrow(keyBuffer, isUnconsumed);
      keyBuffer.push(entry);
    }
  }

  /** Adds an event once all others have expired, and lets go of those without a look at them. */
  restart(entry: Entry): void {
    this.byKey = null;
    this.sole = undefined;
    this.size = 0;
    this.arrivals = 0;
    this.add(entry);
  }

  /** Adds an event that may be older than the last, unless it is here already. */
  merge(entry: Entry): void {
    const keyBuffer = this.get(this.keyOf(entry));
    const index = keyBuffer?.before(entry.seq) ?? 0;
    if (keyBuffer === undefined || index === keyBuffer.items.length) this.add(entry);
    else if (keyBuffer.items[index].seq !== entry.seq) {
      keyBuffer.insert(index, entry);
      this.size++;
    }
  }

  /** Puts this event in the place of its key's last. */
  replace(entry: Entry): void {
    const keyBuffer = this.get(this.keyOf(entry));
    if (keyBuffer === undefined || keyBuffer.size === 0) this.add(entry);
    else {
      this.note(entry);
      keyBuffer.replaceLast(entry);
    }
  }

  /** Drops expired events, those that `keep` refuses, and keys with none left. */
  sweep(isExpired: IsExpired, keep: ((entry: Entry) => boolean) | null): void {
    this.size = 0;
    this.byKey = sweptKeys(this.asMap(), this.arrivals, (held, stays, key) => {
      if (!stays && !isKeyBuffer(held)) {
        const isKept = !isExpired(held) && (keep === null || keep(held));
        this.size += Number(isKept);
        return isKept;
      }
      const keyBuffer = isKeyBuffer(held) ? held : this.open(key, held);
      keyBuffer.dropWhile(isExpired);
      keyBuffer.retain(keep);
      this.size += keyBuffer.size;
      return keyBuffer.size > 0;
    });
    this.arrivals = 0;
  }

  keepOnly(keep: (entry: Entry, keyBuffer: KeyBuffer) => boolean): void {
    for (const key of this.asMap().keys()) {
      const keyBuffer = this.get(key) as KeyBuffer;
      this.narrow(keyBuffer, (entry) => keep(entry, keyBuffer));
    }
  }

  /** Drops one key's events that `keep` refuses. */
  narrow(keyBuffer: KeyBuffer, keep: (entry: Entry) => boolean): void {
    this.size -= keyBuffer.items.length;
    keyBuffer.retain(keep);
    this.size += keyBuffer.size;
  }

  entries(): Entry[] {
    const entries = new Array<Entry>(this.size);
    let count = 0;
    for (const held of this.asMap().values()) {
      if (!isKeyBuffer(held)) entries[count++] = held;
      else for (let i = held.head; i < held.items.length; i++) entries[count++] = held.items[i];
    }
    entries.length = count;
    return entries;
  }

  /** The keys with more than this many events. `size` is 1 or more. */
  keysWithOver(size: number): (Key | null)[] {
    const keys: (Key | null)[] = [];
    this.asMap().forEach((held, key) => {
      if (isKeyBuffer(held) && held.size > size) keys.push(key);
    });
    return keys;
  }

  /** Restored events may come out of order. */
  private note({ time }: Entry): void {
    this.arrivals++;
    if (time > this.newestIn[this.newestAt]) this.newestIn[this.newestAt] = time;
  }

  private open(key: Key | null, first: Entry): KeyBuffer {
    const keyBuffer = new KeyBuffer([first]);
    this.put(key, keyBuffer);
    return keyBuffer;
  }

  private put(key: Key | null, held: Stored): void {
    if (this.byKey !== null || (this.sole !== undefined && key !== this.soleKey)) this.asMap().set(key, held);
    else {
      this.soleKey = key;
      this.sole = held;
    }
  }

  private asMap(): Map<Key | null, Stored> {
    if (this.byKey !== null) return this.byKey;
    this.byKey = new Map();
    if (this.sole !== undefined) this.byKey.set(this.soleKey, this.sole);
    this.sole = undefined;
    return this.byKey;
  }
}
