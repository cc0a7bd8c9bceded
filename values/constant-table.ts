import { type Key, keyOf } from './key.js';
import { spelledBoolean, spelledNumber } from './text.js';
import type { Scalar } from './value.js';

/** Finds the constants written in rules that a value equals, without trying each. */
export class ConstantTable<Item> {
  private readonly texts = new Map<Key | null, Item[]>();
  // Beside a number or boolean, any string that spells it counts as it.
  private readonly spellable = new Map<Key | null, Item[]>();

  add(constant: Scalar, item: Item): void {
    const table = ['number', 'bigint', 'boolean'].includes(typeof constant) ? this.spellable : this.texts;
    const key = keyOf(constant);
    if (!table.get(key)?.push(item)) table.set(key, [item]);
  }

  find(value: Scalar): readonly Item[] | undefined {
    const texts = this.texts.size > 0 ? this.texts.get(keyOf(value)) : undefined;
    if (this.spellable.size === 0) return texts;
    const spelled = typeof value === 'string' ? (spelledNumber(value) ?? spelledBoolean(value)) : value;
    const others = this.spellable.get(keyOf(spelled));
    return texts && others ? [...texts, ...others] : (texts ?? others);
  }
}
