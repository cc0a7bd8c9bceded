// Writes a record's events as rows, straight from its holes.
import type { Cell } from '../../../events/batch.js';
import type { BatchBuilder } from '../../../events/builder.js';
import { Unfinished } from '../../../events/event.js';
import type { SchemaTable } from '../../../events/schemas.js';
import { valueOfLiteral } from '../../../values/literal.js';
import { isoText } from '../../../values/time.js';
import { Iri, type Scalar } from '../../../values/value.js';
import { type CellSource, CellWriter } from '../../templates/cells.js';
import { NO_NUMBERS, POINT } from '../../templates/literals.js';
import { textOf } from '../../templates/scanner.js';
import type { BlankNames } from '../events/blanks.js';
import { termOfIri } from '../events/terms.js';
import { datatypeOf, type Term, unescaped } from './phrase.js';
import type { CellPlan, EventPlan } from './probe.js';
import type { Records } from './records.js';

/** Rows of any shape share the writer of a term, and with it the values that it remembers. */
export class CellWriters {
  private readonly byTerm = new WeakMap<Term, CellWriter[]>();

  constructor(readonly builder: BatchBuilder) {}

  of(cell: CellPlan, blanks: BlankNames): CellWriter | undefined {
    if (cell.kind === 'constant' || cell.term.kind === 'anonymous') return undefined;
    const byStep = this.byTerm.get(cell.term) ?? [];
    this.byTerm.set(cell.term, byStep);
    byStep[cell.step + 1] ??= new CellWriter(sourceOf(cell.term, cell.step, blanks), this.builder);
    return byStep[cell.step + 1];
  }
}

export class RowWriter {
  readonly builder: BatchBuilder;
  readonly writers: readonly (CellWriter | undefined)[];
  /** The id up to its hole, and its bytes if they are ASCII. */
  private readonly idStart: string;
  private readonly idPrefix: Uint8Array | undefined;
  private schemas: SchemaTable | undefined = undefined;
  private schema = 0;

  constructor(
    readonly plan: EventPlan,
    writers: CellWriters,
    blanks: BlankNames,
  ) {
    this.builder = writers.builder;
    this.writers = plan.cells.map((cell) => writers.of(cell, blanks));
    const { kind, text } = plan.id.term;
    const prefix = kind === 'label' ? blanks.labelled('') : text;
    this.idStart = prefix;
    const bytes = new TextEncoder().encode(prefix);
    this.idPrefix = bytes.length === prefix.length ? bytes : undefined;
  }

  timeIn(records: Records<unknown>, record: number): number {
    const { phrase, term } = this.plan.time;
    return records.times[records.run.offsets[records.phraseIn(record, phrase)] + 2 * term.slot];
  }

  /** Before rows go into a batch that may be new. Gives the number of their schema. */
  begin(): number {
    const { builder, writers } = this;
    if (this.schemas !== builder.schemas) {
      this.schemas = builder.schemas;
      this.schema = builder.schemas.numberOf(this.plan.shape);
    }
    for (let column = 0; column < writers.length; column++) writers[column]?.begin();
    return this.schema;
  }

  /** Anonymous nodes go among the batch's `others`. */
  write(records: Records<unknown>, record: number): void {
    const { builder, plan, writers } = this;
    const { run } = records;
    const line = run.lineOf(records.phraseIn(record, plan.line.phrase)) + plan.line.offset;
    const row = builder.addRow(this.begin(), this.timeIn(records, record), line);
    this.writeId(records, record, row);
    for (let column = 0; column < writers.length; column++) {
      const cell = plan.cells[column];
      const writer = writers[column];
      if (cell.kind === 'constant') {
        if (cell.cell !== null) builder.setCell(column, row, cell.cell);
      } else if (writer === undefined) {
        const name = run.spell(records.phraseIn(record, cell.phrase), cell.term);
        builder.setAsIs(builder.batch.columns[column], row, cellOfNode(name, cell.step));
      } else {
        const at = run.offsets[records.phraseIn(record, cell.phrase)] + 2 * cell.term.slot;
        writer.write(run.scanner, run.bounds[at], run.bounds[at + 1], column, row);
      }
    }
  }

  /** For an id that has a hole. */
  writeName(bytes: Uint8Array, from: number, to: number, row: number): void {
    const { builder, idPrefix } = this;
    let at = from;
    while (at < to && bytes[at] < 0x80) at++;
    if (idPrefix !== undefined && at === to) builder.setAscii(builder.batch.ids, row, bytes, from, to, idPrefix);
    else builder.setText(builder.batch.ids, row, this.idStart + textOf(bytes, from, to));
  }

  private writeId(records: Records<unknown>, record: number, row: number): void {
    const { run } = records;
    const { term } = this.plan.id;
    const phrase = records.phraseIn(record, this.plan.id.phrase);
    const hole = run.offsets[phrase] + 2 * term.slot;
    if (term.kind === 'anonymous') this.builder.setAsIs(this.builder.batch.ids, row, run.spell(phrase, term));
    else this.writeName(run.bytes, run.bounds[hole], run.bounds[hole + 1], row);
  }
}

export function cellOfNode(name: string, step: number): Cell {
  return cellOf(new Iri(name), step);
}

function cellOf(node: Scalar, step: number): Cell {
  return step < 0 ? node : new Unfinished([], [{ node, step }]);
}

function sourceOf(term: Term, step: number, blanks: BlankNames): CellSource {
  const scalarOf = (token: string): Scalar => {
    if (term.datatype !== null) return valueOfLiteral(unescaped(token), datatypeOf(term, token) as string) as Scalar;
    return new Iri(term.kind === 'label' ? blanks.labelled(token) : termOfIri(term.text + token));
  };
  const mark = step < 0 && scalarOf('1.5') === 1.5 ? POINT : NO_NUMBERS;
  const isText = step < 0 && ['1', isoText(0)].every((text) => scalarOf(text) === text);
  return {
    slot: term.slot,
    read: (token) => cellOf(scalarOf(token), step),
    isSettled: () => true,
    // A label means another node in each input.
    meaning: term.kind === 'label' ? undefined : JSON.stringify([term.kind, term.text, term.datatype, step]),
    decimalMark: () => mark,
    hasQuotedNumbers: false,
    isText: () => isText,
  };
}
