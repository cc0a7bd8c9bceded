import { counted } from '../terminal.js';

export const ROWS_SHOWN = 20;

export function shortened<Item>(items: readonly Item[], rowOf: (item: Item) => string): string[] {
  const rows = items.slice(0, ROWS_SHOWN).map(rowOf);
  return items.length > rows.length
    ? [...rows, `  … and ${counted(items.length - rows.length, 'more', 'more')}`]
    : rows;
}
