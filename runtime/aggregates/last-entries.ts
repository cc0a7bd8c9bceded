import type { Row } from '../../events/row.js';
import type { Entry } from '../state/entry.js';

export type EntryOfRow = (row: Row, time: number, seq: number) => Entry;

/** So many batches are kept alive for the sake of entries that have not been made. */
const MAX_SOURCES = 8;
const MADE = -1;

/** The last event of each of a pane's rows. For one that lies in a batch, the entry is made only if it stays the last. */
export class LastEntries {
  private readonly entries: (Entry | null)[] = [];
  /** Three numbers for each row: its event's source or `MADE`, its index in the batch, and its `seq`. */
  private readonly whereabouts: number[] = [];
  private sources: { readonly row: Row; readonly entryOf: EntryOfRow }[] = [];
  private putOff: number[] = [];

  set(row: number, entry: Entry): void {
    this.entries[row] = entry;
    if (3 * row < this.whereabouts.length) this.whereabouts[3 * row] = MADE;
  }

  /** Numbers this row's batch and schema, until the next call. */
  sourceOf(row: Row, entryOf: EntryOfRow): number {
    const { sources } = this;
    for (let i = sources.length - 1; i >= 0; i--) {
      if (sources[i].row.batch === row.batch && sources[i].entryOf === entryOf) return i;
    }
    if (sources.length === MAX_SOURCES) this.all();
    return this.sources.push({ row: row.at(row.batch, row.index), entryOf }) - 1;
  }

  setLater(row: number, source: number, index: number, seq: number): void {
    const { whereabouts } = this;
    const at = 3 * row;
    if (at >= whereabouts.length || whereabouts[at] === MADE) this.putOffRow(row);
    whereabouts[at] = source;
    whereabouts[at + 1] = index;
    whereabouts[at + 2] = seq;
  }

  /** For the batch's rows from `from` up to `to`. `rows` starts with the pane's row for the first. */
  setAllLater(rows: Int32Array, source: number, from: number, to: number, seqAtZero: number): void {
    for (let index = from; index < to; index++) this.setLater(rows[index - from], source, index, seqAtZero + index);
  }

  /** By row. It lets go of the batches. */
  all(): readonly Entry[] {
    const { whereabouts, putOff, sources } = this;
    if (sources.length === 0) return this.entries as Entry[];
    for (let i = 0; i < putOff.length; i++) {
      const at = 3 * putOff[i];
      if (whereabouts[at] === MADE) continue;
      const { row, entryOf } = sources[whereabouts[at]];
      row.moveTo(row.batch, whereabouts[at + 1]);
      this.set(putOff[i], entryOf(row, Math.floor(row.time), whereabouts[at + 2]));
    }
    this.putOff = [];
    this.sources = [];
    return this.entries as Entry[];
  }

  private putOffRow(row: number): void {
    while (this.whereabouts.length <= 3 * row) this.whereabouts.push(MADE, 0, 0);
    if (row === this.entries.length) this.entries.push(null);
    this.putOff.push(row);
  }
}
