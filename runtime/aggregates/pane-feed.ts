// An event cannot make a stepped window fire, so the rows up to its next end can be summed straight from their columns.
import type { RowReaders } from '../../compiler/emit/rows.js';
import { type Column, Tag } from '../../events/batch.js';
import { Unfinished } from '../../events/event.js';
import type { Row } from '../../events/row.js';
import type { Key } from '../../values/key.js';
import type { Entry } from '../state/entry.js';
import type { EntryOfRow } from './last-entries.js';
import type { Pane } from './pane.js';
import type { PaneStream } from './pane-stream.js';
import { UNKNOWN } from './places.js';
import type { SumTable } from './sums.js';

/** The pane's rows for the batch's rows that are being summed. Each pass over them is a loop that is quick to optimise. */
const paneRows = new Int32Array(4096);

function findRows(
  pane: Pane,
  places: Int32Array,
  key: Column,
  columns: readonly Column[],
  from: number,
  to: number,
): number {
  const { tags, cells } = key;
  const first = columns.length > 0 ? columns[0].tags : null;
  const end = Math.min(to, from + paneRows.length);
  for (let index = from; index < end; index++) {
    const number = cells[index] | 0;
    if (tags[index] !== Tag.dictionary || number >= places.length || places[number] === UNKNOWN) return index;
    if (first !== null && first[index] !== Tag.number) return index;
    for (let i = 1; i < columns.length; i++) if (columns[i].tags[index] !== Tag.number) return index;
    paneRows[index - from] = pane.rowAt(places[number]);
  }
  return end;
}

/** Gives a pane stream the rows of one kind, for a rule with no filter. */
export class PaneFeed {
  private readonly keyColumn: number;
  /** By summary, the column that it sums. Null unless each is a sum of one. */
  private readonly summed: readonly number[] | null;

  /** `room` tells how much the rule may still hold, beside its open pane. */
  constructor(
    private readonly stream: PaneStream,
    private readonly readers: RowReaders<EntryOfRow>,
    private readonly keyOf: (entry: Entry) => Key | null,
    private readonly room: () => number,
  ) {
    const summed = stream.aggregates.map(({ fn, argument }) =>
      fn === 'SUM' || fn === 'AVG' ? readers.columnOf(argument) : -1,
    );
    this.keyColumn = readers.keyColumn;
    this.summed = summed.includes(-1) ? null : summed;
  }

  /** The time before which it can take rows: an event that opens a pane may set an alarm. */
  get until(): number {
    return this.stream.openUntil;
  }

  /** How many rows it can take and be sure to stay within the rule's limit. */
  get capacity(): number {
    const { open } = this.stream;
    return open === null ? 0 : Math.floor((this.room() - open.size) / (1 + open.summaries.length));
  }

  /** Takes the rows from `from` up to `to`, which moves `row`. The first has the place `seq` in the stream. */
  take(row: Row, from: number, to: number, seq: number): void {
    const { batch } = row;
    const columns = this.keyColumn < 0 ? null : this.summed?.map((column) => batch.columns[column]);
    for (let index = from; index < to; index++) {
      if (columns) index = this.sum(row, columns, index, to, seq - from);
      if (index === to) break;
      row.moveTo(batch, index);
      this.takeOne(row, seq - from + index);
    }
    if (!this.readers.isFixed(row)) this.stream.open?.last.all();
  }

  /** Goes on for as long as the groups are known and the values are numbers, and gives the row that it stopped at. */
  private sum(row: Row, columns: readonly Column[], from: number, to: number, seqAtZero: number): number {
    const { batch } = row;
    const pane = this.stream.paneAt(batch.times[from]);
    const end = findRows(pane, pane.places.byNumberIn(batch), batch.columns[this.keyColumn], columns, from, to);
    if (end === from) return from;
    const sums = pane.summaries as readonly SumTable[];
    for (let i = 0; i < columns.length; i++) sums[i].addNumbers(paneRows, columns[i].cells, from, end);
    pane.last.setAllLater(paneRows, pane.last.sourceOf(row, this.readers.entryOf), from, end, seqAtZero);
    return end;
  }

  private takeOne(row: Row, seq: number): void {
    const { stream, keyColumn } = this;
    const draft = this.readers.draftOf(row, Math.floor(row.time), seq);
    if (draft === null) return;
    const number = keyColumn < 0 ? -1 : row.dictionaryNumber(keyColumn);
    const byNumber = stream.paneAt(draft.time).places.byNumberIn(row.batch);
    let place = number >= 0 && number < byNumber.length ? byNumber[number] : UNKNOWN;
    if (place === UNKNOWN) {
      const key = this.keyOf(draft);
      if (key === null) {
        stream.countWithoutGroup();
        return;
      }
      const { places } = stream.paneAt(draft.time);
      place = places.of(key);
      const mayMove = !this.readers.isFixed(row) && number >= 0 && row.cell(keyColumn) instanceof Unfinished;
      if (number >= 0 && !mayMove) places.remember(row.batch, number, place);
    }
    const pane = stream.paneAt(draft.time);
    const at = pane.rowAt(place);
    pane.last.setLater(at, pane.last.sourceOf(row, this.readers.entryOf), row.index, seq);
    pane.summarise(at, draft);
  }
}
