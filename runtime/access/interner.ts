import type { Cell, Slice } from '../../events/batch.js';
import { Unfinished } from '../../events/event.js';
import { Iri } from '../../values/value.js';

/** Interning a text takes as long as ten lookups save, and the texts of a larger dictionary seldom recur so often. */
const MAX_TEXTS = 4096;
/** Bounds the cost where each batch brings a dictionary of its own. */
const ROWS_PER_TEXT = 64;

const NO_KEYS = Object.create(null);

/**
 * Has V8 intern the texts of small dictionaries. Equal keys from two files or threads are otherwise two strings, which
 * a `Map` compares character by character, at three times the cost.
 */
export class Interner {
  private readonly done = new WeakMap<object, number>();
  private credit = MAX_TEXTS;

  meet({ batch: { dictionary }, from, to }: Slice): void {
    if (dictionary.length > MAX_TEXTS) return;
    this.credit = Math.min(this.credit + (to - from) / ROWS_PER_TEXT, MAX_TEXTS);
    let number = this.done.get(dictionary) ?? 0;
    if (number === dictionary.length) return;
    for (; number < dictionary.length && this.credit >= 1; this.credit--) intern(dictionary[number++]);
    this.done.set(dictionary, number);
  }
}

/** Asking an object for a key interns that very string. */
function intern(cell: Cell): void {
  const node = cell instanceof Unfinished ? cell.open[0].node : cell;
  Reflect.has(NO_KEYS, node instanceof Iri ? node.text : String(node));
}
