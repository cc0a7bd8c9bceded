import { maskOf } from './scanner.js';

/** Longer texts seldom recur. */
const MAX_KEY_BYTES = 256;
/** Past this the table starts afresh, so that a stream is read in constant memory. */
const MAX_ENTRIES = 2 ** 18;
/** Bounds the cost of texts whose hashes clash, which are then not remembered. */
const MAX_PROBES = 32;
const LEAST_PLACES = 16;
/** A key of up to this many bytes stands in its place, and is compared without a loop. */
const SHORT_BYTES = 12;
/** For each length up to that, the masks of the key's three words. */
const MASKS = Int32Array.from({ length: 4 * (SHORT_BYTES + 1) }, (_, index) => maskOf((index >> 2) - 4 * (index & 3)));

/**
 * A map from a scanner's bytes to integers from 0 up, which makes no string. It may forget. It relies on there being no
 * zero byte in a key, and on the padding after the last.
 */
export class ByteTable {
  private size = 0;
  /**
   * Open addressing, with four words for each place. The last is the value plus one, or 0 in a free place. The others
   * are a short key, or else 0, a long key's odd hash, and where it starts in `words`.
   */
  private places = new Int32Array(4 * LEAST_PLACES);
  /** For each long key: its length, and its words. The last word overlaps the one before. */
  private words = new Int32Array(0);
  private used = 0;

  /** -1 if it has no such key. */
  get(view: DataView, from: number, to: number): number {
    const length = to - from;
    if (length > SHORT_BYTES) return this.getLong(view, from, to);
    const first = view.getInt32(from, true) & MASKS[4 * length];
    const second = view.getInt32(from + 4, true) & MASKS[4 * length + 1];
    const third = view.getInt32(from + 8, true) & MASKS[4 * length + 2];
    const { places } = this;
    const start = startOf(first, second, third);
    for (let probe = 0; probe < 4 * MAX_PROBES; probe += 4) {
      const place = (start + probe) & (places.length - 1);
      const value = places[place + 3];
      if (value === 0 || ((places[place] ^ first) | (places[place + 1] ^ second) | (places[place + 2] ^ third)) === 0) {
        return value - 1;
      }
    }
    return -1;
  }

  /** For a key that `get` has not found. False if it is not remembered. */
  set(view: DataView, from: number, to: number, value: number): boolean {
    const length = to - from;
    if (length > MAX_KEY_BYTES) return false;
    if (this.size === MAX_ENTRIES) this.clear();
    const word = (index: number): number => view.getInt32(from + 4 * index, true) & MASKS[4 * length + index];
    const isLong = length > SHORT_BYTES;
    const isPlaced = isLong
      ? this.place(0, hashOf(view, from, to), this.used, value + 1)
      : this.place(word(0), word(1), word(2), value + 1);
    if (isPlaced && isLong) this.keep(view, from, to);
    if (isPlaced && ++this.size * 12 > this.places.length) this.spread();
    return isPlaced;
  }

  clear(): void {
    this.places.fill(0);
    this.size = 0;
    this.used = 0;
  }

  private getLong(view: DataView, from: number, to: number): number {
    if (to - from > MAX_KEY_BYTES) return -1;
    const { places, words } = this;
    const hash = hashOf(view, from, to);
    const start = startOf(0, hash, 0);
    for (let probe = 0; probe < 4 * MAX_PROBES; probe += 4) {
      const place = (start + probe) & (places.length - 1);
      if (places[place + 3] === 0) break;
      let word = places[place + 2];
      if (places[place + 1] !== hash || places[place] !== 0 || words[word++] !== to - from) continue;
      let at = from;
      for (; at < to - 4 && words[word] === view.getInt32(at, true); at += 4) word++;
      if (at >= to - 4 && words[word] === view.getInt32(to - 4, true)) return places[place + 3] - 1;
    }
    return -1;
  }

  private keep(view: DataView, from: number, to: number): void {
    if (this.used + MAX_KEY_BYTES > this.words.length) {
      const longer = new Int32Array(2 * this.used + MAX_KEY_BYTES);
      longer.set(this.words.subarray(0, this.used));
      this.words = longer;
    }
    this.words[this.used++] = to - from;
    for (let at = from; at < to; at += 4) this.words[this.used++] = view.getInt32(Math.min(at, to - 4), true);
  }

  private place(first: number, second: number, third: number, value: number): boolean {
    const { places } = this;
    const start = startOf(first, second, first === 0 ? 0 : third);
    for (let probe = 0; probe < 4 * MAX_PROBES; probe += 4) {
      const place = (start + probe) & (places.length - 1);
      if (places[place + 3] !== 0) continue;
      places[place] = first;
      places[place + 1] = second;
      places[place + 2] = third;
      places[place + 3] = value;
      return true;
    }
    return false;
  }

  private spread(): void {
    const old = this.places;
    this.places = new Int32Array(2 * old.length);
    for (let at = 0; at < old.length; at += 4) {
      if (old[at + 3] !== 0) this.place(old[at], old[at + 1], old[at + 2], old[at + 3]);
    }
  }
}

/** A multiple of four, from the high bits, which depend on all the bytes. */
function startOf(first: number, second: number, third: number): number {
  const sum = Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca6b) ^ Math.imul(third, 0xc2b2ae35);
  return (Math.imul(sum ^ (sum >>> 16), 0x27d4eb2f) >>> 10) << 2;
}

function hashOf(view: DataView, from: number, to: number): number {
  let hash = view.getInt32(to - 4, true);
  for (let at = from; at < to - 4; at += 4) {
    hash = (Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) + view.getInt32(at, true)) | 0;
  }
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) | 1;
}
