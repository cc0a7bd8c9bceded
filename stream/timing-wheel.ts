// A queue by time for items that lie within a known span (a calendar queue). Each slot has a sorted list for one short
// stretch of time and, as the slots form a ring, for those that are whole turns later. Adding and taking cost a constant.

const SLOTS = 4096;
const WORDS = SLOTS / 32;
/** An item that would have to pass more of its slot's than this is refused. */
const MOST_STEPS = 16;

export interface Timed<Item> {
  readonly time: number;
  next: Item | null;
}

/** Equal times go by arrival. */
export class TimingWheel<Item extends Timed<Item>> {
  size = 0;
  first: Item | null = null;
  private firstSlot = 0;
  private latest = Number.NEGATIVE_INFINITY;
  private readonly slotsPerMs: number;
  private readonly heads: (Item | null)[];
  private readonly tails: (Item | null)[];
  /** A bit for each slot that has items. */
  private readonly used: Int32Array;

  /** Items that are further apart than `span` are in order too, but slower to take. With none, it must stay empty. */
  constructor(span: number) {
    this.slotsPerMs = Math.min(1, (SLOTS - 2) / span);
    const slots = span > 0 ? SLOTS : 0;
    this.heads = new Array(slots).fill(null);
    this.tails = new Array(slots).fill(null);
    this.used = new Int32Array(slots / 32);
  }

  /** False if its slot is too crowded. */
  add(item: Item): boolean {
    const { heads, tails, first } = this;
    const slot = this.stretchOf(item) & (SLOTS - 1);
    const tail = tails[slot];
    if (tail === null) {
      heads[slot] = tails[slot] = item;
      this.used[slot >> 5] |= 1 << slot;
    } else if (tail.time <= item.time) tails[slot] = tail.next = item;
    else if (!this.insert(item, slot)) return false;
    this.size++;
    if (item.time > this.latest) this.latest = item.time;
    if (first === null || item.time < first.time) {
      this.first = item;
      this.firstSlot = slot;
    }
    return true;
  }

  /** Takes `first`, which there must be. */
  shift(): Item {
    const item = this.first as Item;
    const { firstSlot: slot } = this;
    this.heads[slot] = item.next;
    if (item.next === null) {
      this.tails[slot] = null;
      this.used[slot >> 5] &= ~(1 << slot);
    }
    item.next = null;
    if (--this.size === 0) this.first = null;
    else this.findFirst(item);
    return item;
  }

  private stretchOf({ time }: Item): number {
    return Math.floor(time * this.slotsPerMs);
  }

  private insert(item: Item, slot: number): boolean {
    let before: Item | null = null;
    let after = this.heads[slot] as Item;
    for (let steps = 0; after.time <= item.time; after = after.next as Item) {
      if (++steps > MOST_STEPS) return false;
      before = after;
    }
    item.next = after;
    if (before === null) this.heads[slot] = item;
    else before.next = item;
    return true;
  }

  /** Goes round from the slot of the item that was taken last. The first head within one turn of it is the earliest. */
  private findFirst(last: Item): void {
    const { used, heads, firstSlot: start } = this;
    const isOneTurn = (this.latest - last.time) * this.slotsPerMs < SLOTS - 1;
    let best: Item | null = null;
    for (let at = start; at < start + SLOTS; at++) {
      const bits = used[(at >> 5) & (WORDS - 1)] >> at;
      if (bits === 0) {
        at |= 31;
        continue;
      }
      at += 31 - Math.clz32(bits & -bits);
      const head = heads[at & (SLOTS - 1)] as Item;
      if (best !== null && best.time < head.time) continue;
      this.first = best = head;
      this.firstSlot = at & (SLOTS - 1);
      if (isOneTurn || this.stretchOf(head) < this.stretchOf(last) + SLOTS) return;
    }
  }
}
