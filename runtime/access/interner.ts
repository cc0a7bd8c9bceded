import type { Cell, Slice } from '../../events/batch.js';
import { interned } from '../../values/interned.js';
import { Iri } from '../../values/value.js';

/** Interning a text takes as long as ten lookups save, and the texts of a larger dictionary seldom recur so often. */
const MAX_TEXTS = 4096;
/** Bounds the cost where each batch brings a dictionary of its own. */
const ROWS_PER_TEXT = 64;

/**
 * Replaces the texts of small dictionaries by equal ones that V8 has interned. Equal keys from two files or threads are
 * otherwise two strings, which a `Map` compares character by character, at three times the cost.
 */
export class Interner {
  private readonly done = new WeakMap<object, number>();
  private credit = MAX_TEXTS;

  meet({ batch, from, to }: Slice): void {
    const cells = batch.dictionary as Cell[];
    if (cells.length > MAX_TEXTS) return;
    this.credit = Math.min(this.credit + (to - from) / ROWS_PER_TEXT, MAX_TEXTS);
    let number = this.done.get(cells) ?? 0;
    if (number === cells.length) return;
    for (; number < cells.length && this.credit >= 1; number++, this.credit--) {
      const cell = cells[number];
      if (typeof cell === 'string') cells[number] = interned(cell);
      else if (cell instanceof Iri) cells[number] = new Iri(interned(cell.text));
    }
    this.done.set(cells, number);
  }
}
