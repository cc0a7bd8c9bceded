// Writes each matched record as one row, for the formats in which a few fields describe the event.
import type { Code, Unit } from '../../compiler/emit/code.js';
import { type Cell, Tag } from '../../events/batch.js';
import type { BatchBuilder } from '../../events/builder.js';
import type { Path } from '../../values/name.js';
import { type Fields, isEmpty, placedId } from '../fields.js';
import { Fault } from '../reader.js';
import { type CellSource, CellWriter, isPlainText } from './cells.js';
import { IsoTimes } from './iso-times.js';
import { type KindPlan, Kinds } from './kinds.js';
import type { RowTarget } from './learner.js';
import { decimalAt, ONLY_INTEGERS, POINT } from './literals.js';
import type { Originals } from './originals.js';
import { rowCode, shortCut } from './row-code.js';
import { QUOTE, repeats, type Scanner } from './scanner.js';
import type { InlineSink, SinkCode } from './template.js';

/** Where a path's cell comes from. It is null in a record that has none of the sources. */
export interface PathPlan {
  readonly path: Path;
  readonly sources: readonly CellSource[];
  /** For a record that has several, from the token of each slot. Without it, such a record is left to the library. */
  combine?(tokenOf: (slot: number) => string, line: number): Cell | Fault;
}

/** What the slots of a template mean. Those of a describing field are in order of preference. */
export interface RowPlan extends KindPlan {
  readonly slots: number;
  /** Those whose tokens other slots capture too, or parts of them. Only the template can take such a token. */
  readonly outerSlots: readonly number[];
  readonly idSlots: readonly number[];
  readonly timeSlots: readonly number[];
  readonly paths: readonly PathPlan[];
  /** Whether a token without quotes is text as it stands, rather than a value in some notation. */
  readonly hasBareText: boolean;
  /** Whether a token can be at fault even where the event's type has no use for it. */
  readonly checksAll: boolean;
  /** For formats with several records on a line: counts one, and gives its place there, from 1. */
  placeInLine?(line: number): number;
}

export class RowWriter implements InlineSink {
  readonly builder: BatchBuilder;
  readonly originals: Originals | undefined;
  private readonly fields: Fields;
  readonly kinds: Kinds;
  /** Undefined where options change what such a time means. */
  readonly isoTimes: IsoTimes | undefined;
  /** By slot: the time or number that was read as it was matched, or NaN. */
  readonly numbers: Float64Array;
  /** The last time in this run that was no ISO text. Those that count whole seconds often come many times. */
  private readonly last = { from: 0, to: -1, time: Number.NaN };
  /** By path. */
  readonly writers: readonly (readonly CellWriter[])[];

  constructor(
    readonly plan: RowPlan,
    { builder, originals }: RowTarget,
  ) {
    this.builder = builder;
    this.originals = originals;
    this.fields = plan.fields;
    this.numbers = new Float64Array(plan.slots);
    this.isoTimes = plan.fields.times.isPlain ? new IsoTimes() : undefined;
    this.kinds = new Kinds(
      plan,
      plan.paths.map(({ path }) => path),
      builder,
    );
    this.writers = plan.paths.map(({ sources }) => sources.map((source) => new CellWriter(source, builder)));
  }

  get slots(): number {
    return this.plan.slots;
  }

  begin(): void {
    this.last.to = -1;
    this.kinds.begin();
    for (const writers of this.writers) for (const writer of writers) writer.begin();
  }

  shortCut(slot: number, unit: Unit, succeed: Code): Code | undefined {
    return shortCut(this, slot, unit, succeed);
  }

  emit(unit: Unit, fail: Code): SinkCode {
    return rowCode(this, unit, fail);
  }

  writeTime(scanner: Scanner, row: number): boolean {
    const { timeSlots } = this.plan;
    const time = timeSlots.length === 1 ? this.timeAt(scanner, timeSlots[0]) : this.timeAmong(scanner);
    this.builder.batch.times[row] = time;
    return !Number.isNaN(time);
  }

  writeId(scanner: Scanner, row: number): boolean {
    const { builder, plan } = this;
    if (plan.idSlots.length > 0 && !this.writeOwnId(scanner, row)) return false;
    const place = plan.placeInLine?.(scanner.line) ?? 1;
    if (place > 1 && builder.batch.ids.tags[row] === Tag.null) {
      builder.setText(builder.batch.ids, row, placedId(plan.options.file, scanner.line, place));
    }
    return true;
  }

  /** NaN for a fault. */
  private timeAt(scanner: Scanner, slot: number): number {
    const from = scanner.captures[2 * slot];
    const to = scanner.captures[2 * slot + 1];
    if (from < 0) return Number.NaN;
    const { last } = this;
    if (to - from === last.to - last.from && repeats(scanner, from, last.from, last.to)) return last.time;
    const inset = scanner.bytes[from] === QUOTE ? 1 : 0;
    const iso = this.isoTimes?.at(scanner, from + inset, to - inset) ?? Number.NaN;
    if (!Number.isNaN(iso)) return iso;
    const time = this.fields.timeOf(this.timeValue(scanner, from, to), scanner.line);
    if (typeof time !== 'number') return Number.NaN;
    if (this.plan.timeSlots.length === 1) {
      last.from = from;
      last.to = to;
      last.time = time;
    }
    return time;
  }

  private timeAmong(scanner: Scanner): number {
    const { bytes, captures } = scanner;
    const slots = this.plan.timeSlots;
    let count = 0;
    let only = 0;
    let date = Number.NaN;
    let least = Number.POSITIVE_INFINITY;
    for (const slot of slots) {
      const [from, to] = [captures[2 * slot], captures[2 * slot + 1]];
      if (from < 0) continue;
      count++;
      only = slot;
      const inset = bytes[from] === QUOTE ? 1 : 0;
      const iso = this.isoTimes?.at(scanner, from + inset, to - inset) ?? Number.NaN;
      if (Number.isNaN(iso)) least = Math.min(least, decimalAt(bytes, from + inset, to - inset, POINT));
      else if (Number.isNaN(date)) date = iso;
    }
    if (!Number.isNaN(date) && !Number.isNaN(least)) {
      this.fields.noteBesideDate(least);
      return date;
    }
    if (count < 2) return count === 0 ? Number.NaN : this.timeAt(scanner, only);
    const values = slots
      .filter((slot) => captures[2 * slot] >= 0)
      .map((slot) => this.timeValue(scanner, captures[2 * slot], captures[2 * slot + 1]));
    const time = this.fields.timeAmong(values, scanner.line);
    return typeof time === 'number' ? time : Number.NaN;
  }

  /** As a time, a number means the same in quotes. */
  private timeValue(scanner: Scanner, from: number, to: number): unknown {
    const inset = scanner.bytes[from] === QUOTE ? 1 : 0;
    const number = decimalAt(scanner.bytes, from + inset, to - inset, POINT);
    return Number.isNaN(number) || this.plan.options.timeFormat ? this.plan.valueOf(scanner.text(from, to)) : number;
  }

  writeCell(scanner: Scanner, path: number, column: number, row: number): boolean {
    const { captures } = scanner;
    const writers = this.writers[path];
    let found: CellWriter | undefined;
    for (let index = 0; index < writers.length; index++) {
      if (captures[2 * writers[index].slot] < 0) continue;
      if (found !== undefined) return this.writeCombined(scanner, path, column, row);
      found = writers[index];
    }
    if (found === undefined) return true;
    return found.write(scanner, captures[2 * found.slot], captures[2 * found.slot + 1], column, row);
  }

  private writeCombined(scanner: Scanner, path: number, column: number, row: number): boolean {
    const { captures } = scanner;
    const tokenOf = (slot: number): string => scanner.text(captures[2 * slot], captures[2 * slot + 1]);
    const cell = this.plan.paths[path].combine?.(tokenOf, scanner.line);
    if (cell === undefined || cell instanceof Fault) return false;
    if (column >= 0) this.builder.setCell(column, row, cell);
    return true;
  }

  private writeOwnId(scanner: Scanner, row: number): boolean {
    const { bytes, captures } = scanner;
    const { builder, plan } = this;
    let index = 0;
    while (captures[2 * plan.idSlots[index]] < 0) if (++index === plan.idSlots.length) return true;
    const from = captures[2 * plan.idSlots[index]];
    const to = captures[2 * plan.idSlots[index] + 1];
    const inset = bytes[from] === QUOTE ? 1 : 0;
    const isAsWritten =
      inset === 1 || plan.hasBareText
        ? isPlainText(bytes, from + inset, to - inset)
        : !Number.isNaN(decimalAt(bytes, from, to, ONLY_INTEGERS));
    if (isAsWritten) {
      builder.setAscii(builder.batch.ids, row, bytes, from + inset, to - inset);
      return true;
    }
    const id = plan.valueOf(scanner.text(from, to));
    if (isEmpty(id)) return true;
    if (typeof id === 'object') return false;
    builder.setText(builder.batch.ids, row, String(id));
    return true;
  }
}
