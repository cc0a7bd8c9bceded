import type { Cell } from '../../events/batch.js';
import type { SourceEvent } from '../../events/event.js';
import type { SchemaTable, Shape } from '../../events/schemas.js';
import type { Path } from '../../values/name.js';
import { type PlainCopier, plainCopier } from '../access/copier.js';
import type { EventId } from '../state/entry.js';
import type { Kind, KindTable } from './kinds.js';

/** How the plain events of one kind are copied when they must wait. */
export class Holding {
  readonly copy: PlainCopier;
  /** By a path's id: its place among the cells, or -1. */
  readonly columns: Int32Array;
  /** The kind of the copies. */
  readonly kind: Kind;
  readonly shape: Shape;
  readonly width: number;
  /** The table that last numbered `shape`, and its number there. */
  schemas: SchemaTable | null = null;
  schema = 0;

  constructor(
    types: Kind['types'],
    readonly table: KindTable,
  ) {
    this.kind = table.source(types);
    const { paths } = this.kind;
    this.width = paths.length;
    this.copy = plainCopier(paths, table.knowledge, table.cache);
    this.columns = new Int32Array(table.needs.paths.length).fill(-1);
    for (const [column, { id }] of paths.entries()) this.columns[id] = column;
    this.shape = { file: '', types, isNode: false, isGraph: false };
  }
}

/** What the rules read of a plain event, since the caller may use the object again. */
export class HeldEvent implements SourceEvent {
  next: HeldEvent | null = null;
  id: EventId = '';
  time = Number.NaN;
  readonly cells: Cell[];

  constructor(public holding: Holding) {
    this.cells = new Array(Math.max(holding.width, 4)).fill(null);
  }

  get types(): SourceEvent['types'] {
    return this.holding.shape.types;
  }

  get isNode(): boolean {
    return false;
  }

  get isGraph(): boolean {
    return false;
  }

  read(path: Path): Cell {
    const column = this.holding.columns[path.id];
    return column < 0 ? null : this.cells[column];
  }
}
