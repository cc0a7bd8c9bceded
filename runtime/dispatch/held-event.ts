import type { Cell } from '../../events/batch.js';
import type { SourceEvent } from '../../events/event.js';
import type { Path } from '../../values/name.js';
import type { EventId } from '../state/entry.js';
import type { Holding } from './kinds.js';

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
