// Passes over the rows of a batch that cannot make a rule fire: filters refuse them, or stepped windows only sum them.
// A doubtful row is left to dispatch, and test/engine/rows.test.ts checks that both ways give the same results.
import type { Guard } from '../../compiler/analysis/guards.js';
import type { CellReader } from '../../compiler/emit/arrival.js';
import { type Column, type EventBatch, newColumn, Tag } from '../../events/batch.js';
import type { Row } from '../../events/row.js';
import { keyOf } from '../../values/key.js';
import { isScalar } from '../../values/kinds.js';
import type { Value } from '../../values/value.js';
import type { PaneFeed } from '../aggregates/pane-feed.js';

/** The numbers from `least` to `most`. */
export interface Interval {
  readonly least: number;
  readonly most: number;
}

export const NO_NUMBERS: Interval = { least: Number.POSITIVE_INFINITY, most: Number.NEGATIVE_INFINITY };
const ALL_NUMBERS: Interval = { least: Number.NEGATIVE_INFINITY, most: Number.POSITIVE_INFINITY };

/** For a row, the marks of all tests are joined. */
const Mark = { refused: 0, wanted: 1, doubtful: 2 } as const;
const Verdict = { unknown: 0, refused: 1, wanted: 2 } as const;

/** No number outside it meets any of these guards. */
export function intervalOf(guards: readonly Guard[]): Interval {
  return guards
    .flatMap(intervalsOf)
    .reduce((a, b) => ({ least: Math.min(a.least, b.least), most: Math.max(a.most, b.most) }), NO_NUMBERS);
}

function intervalsOf(guard: Guard): Interval[] {
  if (guard.kind === 'true' || guard.subject.op !== 'read') return [ALL_NUMBERS];
  if (guard.kind === 'threshold')
    return [{ ...ALL_NUMBERS, [guard.operator.startsWith('>') ? 'least' : 'most']: guard.threshold }];
  const numbers = guard.constants.map((constant) => Number(keyOf(constant)));
  return numbers.filter((number) => !Number.isNaN(number)).map((number) => ({ least: number, most: number }));
}

/** Tells by one column whether a row may matter. It may want a row that does not, but never refuses one that does. */
export class ColumnTest {
  private readonly least: number;
  private readonly most: number;
  private tags: Column['tags'];
  private cells: Column['cells'];
  /** By dictionary number. */
  private verdicts: Uint8Array = new Uint8Array(0);
  private dictionary: EventBatch['dictionary'] = [];
  private verdictsByDictionary = new WeakMap<object, Uint8Array>();

  /** `judge` is asked once for each single value in the dictionary. */
  constructor(
    readonly reader: CellReader,
    { least, most }: Interval,
    private readonly judge: (row: Row) => boolean,
  ) {
    this.least = least;
    this.most = most;
    ({ tags: this.tags, cells: this.cells } = newColumn(0));
  }

  turnTo({ columns, dictionary }: EventBatch): void {
    ({ tags: this.tags, cells: this.cells } = columns[this.reader.column]);
    if (dictionary === this.dictionary) return;
    this.dictionary = dictionary;
    this.verdicts = this.verdictsByDictionary.get(dictionary) ?? new Uint8Array(0);
  }

  /** For when the knowledge has changed. */
  forget(): void {
    this.verdictsByDictionary = new WeakMap();
    this.dictionary = [];
  }

  /** Marks the rows that it may want, in a loop with next to no branches. `marks` starts with the row `from`. */
  mark(marks: Uint8Array, from: number, to: number): void {
    const { tags, cells, verdicts, least, most } = this;
    for (let index = from; index < to; index++) {
      const tag = tags[index];
      const cell = cells[index];
      if (tag === Tag.number) marks[index - from] |= +(cell >= least) & +(cell <= most);
      else if (tag !== Tag.dictionary || cell >= verdicts.length || verdicts[cell | 0] !== Verdict.refused)
        marks[index - from] |= Mark.doubtful;
    }
  }

  wants(row: Row, index: number): boolean {
    const tag = this.tags[index];
    const cell = this.cells[index];
    if (tag === Tag.number) return cell >= this.least && cell <= this.most;
    if (tag !== Tag.dictionary) return true;
    const number = cell | 0;
    const verdict = number < this.verdicts.length ? this.verdicts[number] : Verdict.unknown;
    return verdict === Verdict.unknown ? this.learn(number, row, index) : verdict === Verdict.wanted;
  }

  private learn(number: number, row: Row, index: number): boolean {
    if (number >= this.verdicts.length) {
      const longer = new Uint8Array(2 * (number + 1));
      longer.set(this.verdicts);
      this.verdicts = longer;
      this.verdictsByDictionary.set(this.dictionary, longer);
    }
    const own = row.at(row.batch, index);
    const value = this.reader.readOther(own as never) as Value;
    const isWanted = value === null || !isScalar(value) || this.judge(own);
    this.verdicts[number] = isWanted ? Verdict.wanted : Verdict.refused;
    return isWanted;
  }
}

/** A row that is passed over saves about as much as this many calls in vain cost. */
const CREDIT_PER_ROW = 3;
const FULL_CREDIT = 256;
/** The rows that go straight to dispatch once the credit is used up. */
const REST = 8192;
/** So many rows are marked at once. */
const MOST_MARKS = 1024;

/** For the rows of one kind. Where it wants nearly all of them, it rests. */
export class Sieve {
  /** A batch that is still being written replaces all its arrays as it grows. */
  private times: Float64Array | null = null;
  /** By row, from `marksFrom` up to `marksTo`: whether a test may want it. All those rows have the sieve's schema. */
  private marks = new Uint8Array(0);
  private marksFrom = 0;
  private marksTo = 0;
  /** The knowledge's, for which the tests' verdicts hold. */
  private version = 0;
  private credit = FULL_CREDIT;
  private resting = 0;

  /** `counters` count each row that it passes over. */
  constructor(
    private readonly tests: readonly ColumnTest[],
    private readonly feeds: readonly PaneFeed[],
    private readonly counters: readonly { events: number }[],
  ) {}

  /**
   * Passes over rows of one schema, from this one, whose place in the stream is `seq`. It stops before the index `to`
   * and the time `until`, and gives the index that it has come to.
   */
  skip(row: Row, seq: number, to: number, until: number): number {
    const { index } = row;
    if (this.resting > 0) {
      this.resting--;
      return index;
    }
    const end = this.passOver(row, seq, to, until);
    this.credit = Math.min(this.credit + CREDIT_PER_ROW * (end - index) - 1, FULL_CREDIT);
    if (this.credit < 0) {
      this.credit = FULL_CREDIT;
      this.resting = REST;
    }
    return end;
  }

  private passOver(row: Row, seq: number, to: number, until: number): number {
    const { feeds, counters } = this;
    const { index: from } = row;
    let last = to;
    let limit = until;
    for (let i = 0; i < feeds.length; i++) {
      last = Math.min(last, from + feeds[i].capacity);
      limit = Math.min(limit, feeds[i].until);
    }
    const end = this.firstWanted(row, last, limit);
    if (end === from) return from;
    for (let i = 0; i < counters.length; i++) counters[i].events += end - from;
    for (let i = 0; i < feeds.length; i++) feeds[i].take(row, from, end, seq);
    return end;
  }

  private firstWanted(row: Row, to: number, until: number): number {
    const { tests } = this;
    const { batch } = row;
    const { times, schemaOf } = batch;
    if (tests.length > 0 && tests[0].reader.version !== this.version) {
      this.version = tests[0].reader.version;
      this.times = null;
      for (const test of tests) test.forget();
    }
    if (times !== this.times) {
      this.times = times;
      this.marksTo = 0;
      for (const test of tests) test.turnTo(batch);
    }
    let { index } = row;
    for (const schema = schemaOf[index]; index < to && schemaOf[index] === schema; index++) {
      if (index < this.marksFrom || index >= this.marksTo) this.mark(schemaOf, index, to);
      const { marks, marksFrom } = this;
      const last = Math.min(to, this.marksTo) - 1;
      while (index < last && marks[index - marksFrom] === Mark.refused && times[index] < until) index++;
      if (times[index] >= until) break;
      const mark = marks[index - marksFrom];
      if (mark === Mark.refused) continue;
      if (mark === Mark.wanted) break;
      for (let i = 0; i < tests.length; i++) if (tests[i].wants(row, index)) return index;
    }
    return index;
  }

  private mark(schemaOf: Int32Array, from: number, to: number): void {
    if (this.marks.length === 0) this.marks = new Uint8Array(MOST_MARKS);
    const { tests, marks } = this;
    const last = Math.min(to, from + MOST_MARKS);
    let end = from;
    for (const schema = schemaOf[from]; end < last && schemaOf[end] === schema; end++) marks[end - from] = Mark.refused;
    for (let i = 0; i < tests.length; i++) tests[i].mark(marks, from, end);
    this.marksFrom = from;
    this.marksTo = end;
  }
}
