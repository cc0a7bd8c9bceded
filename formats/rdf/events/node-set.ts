// Nodes by two hashes of their names, so that neither a name has to be kept nor a string made of its bytes.
import { hashText } from './bloom-filter.js';

export const [FIRST_MULTIPLIER, SECOND_MULTIPLIER] = [0x9e3779b1 | 0, 0x85ebca6b | 0];

export function hashesOf(name: string): [number, number] {
  return [hashText(name, FIRST_MULTIPLIER), hashText(name, SECOND_MULTIPLIER)];
}

/** Goes on from the two hashes at `at`, over more of the name. False, and nothing changes, unless that is ASCII. */
export function hashBytes(bytes: Uint8Array, from: number, to: number, hashes: Int32Array, at: number): boolean {
  let first = hashes[at];
  let second = hashes[at + 1];
  for (let index = from; index < to; index++) {
    const byte = bytes[index];
    if (byte >= 0x80) return false;
    first = Math.imul(first ^ byte, FIRST_MULTIPLIER);
    first ^= first >>> 15;
    second = Math.imul(second ^ byte, SECOND_MULTIPLIER);
    second ^= second >>> 15;
  }
  hashes[at] = first;
  hashes[at + 1] = second;
  return true;
}

/** Gives each node a small number above 0, which takes the place of the lowest bits of its second hash. */
export class NodeSet {
  private size = 0;
  /** Pairs of hashes, with linear probing. */
  private slots = new Int32Array(256);
  private readonly valueMask: number;

  constructor(valueBits: number) {
    this.valueMask = 2 ** valueBits - 1;
  }

  /** 0 if it has no such node. */
  get(first: number, second: number): number {
    return this.slots[this.slotOf(first, second) + 1] & this.valueMask;
  }

  /** Gives what the node had before. */
  set(first: number, second: number, value: number): number {
    const { slots, valueMask } = this;
    const slot = this.slotOf(first, second);
    const before = slots[slot + 1] & valueMask;
    slots[slot] = first;
    slots[slot + 1] = (second & ~valueMask) | value;
    if (before === 0 && ++this.size * 3 > slots.length) this.spread(2 * slots.length);
    return before;
  }

  /** Loads the slots of some first hashes into the cache. With no branch between them, these loads overlap. */
  prefetch(hashes: Int32Array, from: number, to: number, step: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let bits = 0;
    for (let at = from; at < to; at += step) bits |= slots[(hashes[at] << 1) & mask];
    return bits;
  }

  /** Makes room for so many times the nodes that it has. */
  reserve(factor: number): void {
    const length = 2 ** Math.ceil(Math.log2(3 * factor * this.size));
    if (length > this.slots.length) this.spread(length);
  }

  clear(): void {
    this.slots.fill(0);
    this.size = 0;
  }

  private slotOf(first: number, second: number): number {
    const { slots, valueMask } = this;
    const mask = slots.length - 2;
    let slot = (first << 1) & mask;
    while (slots[slot + 1] !== 0 && (slots[slot] !== first || ((slots[slot + 1] ^ second) & ~valueMask) !== 0)) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private spread(length: number): void {
    const old = this.slots;
    this.slots = new Int32Array(length);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      const slot = this.slotOf(old[from], old[from + 1]);
      this.slots[slot] = old[from];
      this.slots[slot + 1] = old[from + 1];
    }
  }
}
