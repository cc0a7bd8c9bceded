// Paths that are one cell of a row.
import type { CellReader } from '../../compiler/emit/arrival.js';
import { type Code, js, type Unit } from '../../compiler/emit/code.js';
import { type Cell, cellAt, type EventBatch, Tag } from '../../events/batch.js';
import { Unfinished } from '../../events/event.js';
import type { Row } from '../../events/row.js';
import { type Key, keyOf, keyOfText } from '../../values/key.js';
import { Iri, type Value } from '../../values/value.js';
import type { KnowledgeSource } from '../knowledge/source.js';

type Dictionary = EventBatch['dictionary'];

/** Where one path leads from the nodes in dictionaries, for as long as the knowledge stays as it is. */
export class Ends {
  private version = 0;
  private byDictionary = new WeakMap<Dictionary, (Value | undefined)[]>();
  private dictionary: Dictionary | null = null;
  private known: (Value | undefined)[] = [];

  constructor(
    readonly knowledge: Pick<KnowledgeSource, 'version'>,
    private readonly finish: (cell: Cell) => Value,
  ) {}

  from(dictionary: Dictionary, number: number): Value {
    if (dictionary !== this.dictionary || this.knowledge.version !== this.version) this.turnTo(dictionary);
    const { known } = this;
    const end = number < known.length ? known[number] : undefined;
    return end === undefined ? this.learn(dictionary[number], number) : end;
  }

  private learn(cell: Cell, number: number): Value {
    const { known } = this;
    while (known.length <= number) known.push(undefined);
    known[number] = this.finish(cell);
    return known[number];
  }

  private turnTo(dictionary: Dictionary): void {
    if (this.knowledge.version !== this.version) this.byDictionary = new WeakMap();
    this.version = this.knowledge.version;
    this.dictionary = dictionary;
    this.known = this.byDictionary.get(dictionary) ?? [];
    this.byDictionary.set(dictionary, this.known);
  }
}

export class Cells implements CellReader {
  /** `finish` takes null and objects to the path's value. Without `ends`, a node is left for the trigger to follow. */
  constructor(
    readonly column: number,
    private readonly finish: (cell: Cell, row: Row) => Cell,
    private readonly ends: Ends | null,
  ) {}

  get version(): number {
    return this.ends?.knowledge.version ?? 0;
  }

  /** A rule reads more cells than the optimiser will inline calls for, so a number is read without one. */
  valueCode(unit: Unit): Code {
    const column = unit.variable();
    return js`((${column} = data.batch.columns[${this.column}]).tags[data.index] === ${Tag.number}
      ? ${column}.cells[data.index] : ${unit.constant(this)}.readOther(data))`;
  }

  readOther(row: Row): Cell {
    const { batch, index } = row;
    const column = batch.columns[this.column];
    const { tags, cells } = column;
    if (tags[index] !== Tag.dictionary) {
      const other = cellAt(batch, column, index) as Cell;
      return typeof other === 'object' ? this.finish(other, row) : other;
    }
    const number = cells[index] | 0;
    const cell = batch.dictionary[number];
    return this.ends !== null && cell instanceof Unfinished ? this.ends.from(batch.dictionary, number) : cell;
  }

  keyIn({ batch, index }: Row): Key | null {
    const { tags, cells } = batch.columns[this.column];
    if (tags[index] !== Tag.dictionary) return tags[index] === Tag.number ? keyOf(cells[index]) : null;
    const cell = batch.dictionary[cells[index] | 0];
    return typeof cell === 'string' ? keyOfText(cell) : cell instanceof Iri ? keyOfText(cell.text) : null;
  }
}
