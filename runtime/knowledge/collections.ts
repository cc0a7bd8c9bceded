const NONE: readonly never[] = [];

/** A set of values for each key. Most keys have one value, which then needs no `Set` of its own. */
export class Multimap<Key, Item> {
  private readonly items = new Map<Key, Item | Set<Item>>();

  get isEmpty(): boolean {
    return this.items.size === 0;
  }

  get(key: Key): Iterable<Item> {
    const held = this.items.get(key);
    if (held === undefined) return NONE;
    return held instanceof Set ? held : [held];
  }

  hasKey(key: Key): boolean {
    return this.items.has(key);
  }

  has(key: Key, item: Item): boolean {
    const held = this.items.get(key);
    return held instanceof Set ? held.has(item) : held === item;
  }

  /** False if the pair was there already. */
  add(key: Key, item: Item): boolean {
    const held = this.items.get(key);
    if (held === undefined) this.items.set(key, item);
    else if (held instanceof Set) return held.size < held.add(item).size;
    else if (held === item) return false;
    else this.items.set(key, new Set([held, item]));
    return true;
  }

  /** False if the pair was not there. */
  delete(key: Key, item: Item): boolean {
    const held = this.items.get(key);
    if (held instanceof Set && held.size > 1) return held.delete(item);
    return this.has(key, item) && this.items.delete(key);
  }

  keys(): Iterable<Key> {
    return this.items.keys();
  }

  forEach(visit: (key: Key, item: Item) => void): void {
    this.items.forEach((held, key) => {
      if (held instanceof Set) for (const item of held) visit(key, item);
      else visit(key, held);
    });
  }
}

/** The starting points and all that `next` leads to from them, nearest first. Cycles and long chains are fine. */
export function reachable<Item>(starts: Iterable<Item>, next: (item: Item) => Iterable<Item>): Set<Item> {
  const reached = new Set(starts);
  for (const item of reached) for (const neighbour of next(item)) reached.add(neighbour);
  return reached;
}
