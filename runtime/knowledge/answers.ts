import { type Key, keyOf } from '../../values/key.js';
import { Iri, type Scalar, Time, type Value } from '../../values/value.js';

/** Weight is counted in values: a list weighs as much as its members, and so does a long key or a table. */
const CAPACITY = 1_000_000;
const CHARACTERS_PER_VALUE = 64;
const TABLE_WEIGHT = 8;

type Slot = Value | Table | undefined;

/**
 * Texts are keys of plain objects, which V8 interns: a text that comes again is found several times faster than in a
 * `Map`, and no key is a slice that keeps a chunk of input alive.
 */
class Table {
  private readonly strings: Record<string, Slot> = Object.create(null);
  private readonly iris: Record<string, Slot> = Object.create(null);
  private readonly others = new Map<Key | bigint | null, Slot>();

  get(key: Scalar): Slot {
    if (typeof key === 'string') return this.strings[key];
    return key instanceof Iri ? this.iris[key.text] : this.others.get(key instanceof Time ? keyOf(key) : key);
  }

  set(key: Scalar, slot: Slot): void {
    if (typeof key === 'string') this.strings[key] = slot;
    else if (key instanceof Iri) this.iris[key.text] = slot;
    else this.others.set(key instanceof Time ? keyOf(key) : key, slot);
  }
}

/** Answers by their arguments. It starts afresh when it is full, so that a hit needs no bookkeeping. */
export class Answers {
  private root: Slot = undefined;
  private weight = 0;

  get(args: readonly Scalar[]): Value | undefined {
    let slot = this.root;
    for (let index = 0; index < args.length && slot !== undefined; index++) slot = (slot as Table).get(args[index]);
    return slot as Value | undefined;
  }

  getOne(only: Scalar): Value | undefined {
    return (this.root as Table | undefined)?.get(only) as Value | undefined;
  }

  /** All lists of arguments must have one length. */
  set(args: readonly Scalar[], answer: Value): Value {
    if (this.weight > CAPACITY) this.clear();
    this.weight += weightOf(answer);
    this.root = this.insert(this.root, args, answer);
    return answer;
  }

  clear(): void {
    this.root = undefined;
    this.weight = 0;
  }

  private insert(slot: Slot, [key, ...rest]: readonly Scalar[], answer: Value): Slot {
    if (key === undefined) return answer;
    const table = slot instanceof Table ? slot : new Table();
    this.weight += weightOf(key) + (table === slot ? 0 : TABLE_WEIGHT);
    table.set(key, this.insert(table.get(key), rest, answer));
    return table;
  }
}

function weightOf(value: Value): number {
  if (Array.isArray(value)) return value.length;
  const text = value instanceof Iri ? value.text : value;
  return typeof text === 'string' ? 1 + Math.floor(text.length / CHARACTERS_PER_VALUE) : 1;
}
