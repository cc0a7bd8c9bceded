// Where record after record has the same phrases, one template for the whole record reads them. Its text settles what
// `Records` would find out phrase by phrase, so that only the holes are left to check.
import type { CodeCache } from '../../../compiler/emit/code.js';
import type { BatchBuilder } from '../../../events/builder.js';
import { compileHole } from '../../templates/matcher.js';
import { NEWLINE, type Scanner } from '../../templates/scanner.js';
import { capture, type Hole, type Template } from '../../templates/template.js';
import { type RecordCode, recordCodeOf, strideOf } from './record-code.js';
import type { Records } from './records.js';
import { OWN } from './roles.js';
import type { RowWriter } from './rows.js';
import type { Run } from './run.js';
import { gapOf } from './teacher.js';

/** The code for a longer record would cost more to optimise than it saves. */
const MAX_RECORD_BYTES = 2 ** 12;
const MAX_NODES = 32;
/** How many records are matched before the sink is asked. Those that it refuses were matched in vain. */
const [LEAST_AT_ONCE, MOST_AT_ONCE] = [16, 512];

export interface RecordPlan {
  readonly writers: readonly RowWriter[];
}

/** What each record of one template has. It is plain data. */
export interface Layout {
  readonly rows: number;
  readonly lines: number;
  readonly anonymous: number;
  /** The length of its part of a ledger. */
  readonly stride: number;
  /** Those in the ledger, each with what goes before its hole. */
  readonly nodes: readonly { readonly mention: number; readonly use: number; readonly prefix: string }[];
}

/** Records in a row that a template has matched. */
export interface Streak {
  readonly layout: Layout;
  readonly count: number;
  readonly ledger: Int32Array;
}

export interface StreakSink<Plan> {
  /** So many alike records must follow one for it to be taken. */
  readonly ahead: number;
  /** Whether it has other events to write first. It then gets the first record in `prepare`, which may refuse it. */
  isBusy?(): boolean;
  prepare?(streak: Streak, plan: Plan): boolean;
  /** Their rows are the builder's last. Gives how many of the records it takes. */
  take(streak: Streak, plan: Plan, bytes: Uint8Array): number;
}

export class RecordTemplate<Plan extends RecordPlan = RecordPlan> {
  /** How many records it has written. */
  written = 0;
  /** The end of the last record that has matched, whether or not it was written. */
  matchedTo = 0;
  readonly layout: Layout;
  readonly run: Run;
  readonly builder: BatchBuilder;
  private readonly read: RecordCode;
  private readonly schemas: Int32Array;
  private readonly ledger: Int32Array;
  private atOnce = LEAST_AT_ONCE;

  /** `records` has just the sample, which has so many lines. */
  constructor(
    records: Records<unknown>,
    lines: number,
    private readonly match: Hole,
    readonly plan: Plan,
    private readonly sink: StreakSink<Plan>,
    code: CodeCache,
  ) {
    const { run } = records;
    const nodes = records
      .usesOf(0)
      .filter(({ use }) => use !== OWN)
      .map(({ mention, use }) => {
        const { kind, text } = records.nodes[mention].term;
        return { mention, use, prefix: kind === 'label' ? run.blanks.labelled('') : text };
      });
    const stride = strideOf(nodes.length);
    this.layout = { rows: plan.writers.length, lines, anonymous: run.anonymousBefore(run.length), stride, nodes };
    this.run = run;
    this.builder = plan.writers[0].builder;
    this.read = recordCodeOf(records, match, plan.writers, code);
    this.schemas = new Int32Array(plan.writers.length);
    this.ledger = new Int32Array(stride * (MOST_AT_ONCE + sink.ahead));
  }

  /** Whether the phrases mean here what they meant in the sample. */
  fits({ book, blanks }: Pick<Run, 'book' | 'blanks'>): boolean {
    return book === this.run.book && blanks === this.run.blanks;
  }

  /** The end of the record at `start` if another follows it, or -1. */
  endOfFirst(scanner: Scanner, start: number): number {
    const { captures, breaks } = scanner;
    scanner.captures = this.run.bounds;
    const matches = this.match(scanner, start) >= 0;
    scanner.captures = captures;
    scanner.breaks = breaks;
    return matches && this.peek(scanner, start, 2) ? this.ledger[0] : -1;
  }

  /** Writes the records from `start` on but for the last few, and gives the start of those. */
  writeAll(scanner: Scanner, start: number, sink = this.sink): number {
    const { layout, ledger, plan } = this;
    const { ahead } = sink;
    if (
      sink.isBusy?.() &&
      !(this.peek(scanner, start, ahead + 1) && sink.prepare?.({ layout, count: 1, ledger }, plan))
    )
      return start;
    for (let at = start; ; ) {
      const most = this.atOnce;
      const matched = this.write(scanner, at, most + ahead);
      const count = Math.max(0, matched - ahead);
      this.drop(matched - count);
      const taken = count === 0 ? 0 : sink.take({ layout, count, ledger }, plan, scanner.bytes);
      this.drop(count - taken);
      scanner.breaks += taken * layout.lines;
      this.run.blanks.count += taken * layout.anonymous;
      this.written += taken;
      if (taken > 0) at = ledger[(taken - 1) * layout.stride];
      if (taken === most || taken < count) this.atOnce = Math.min(MOST_AT_ONCE, Math.max(LEAST_AT_ONCE, 2 * taken));
      if (taken < most) return at;
    }
  }

  /** Whether so many records match. Only the ledger keeps them. */
  private peek(scanner: Scanner, start: number, count: number): boolean {
    const matched = this.write(scanner, start, count);
    this.drop(matched);
    return matched === count;
  }

  private write(scanner: Scanner, start: number, most: number): number {
    const { captures, breaks } = scanner;
    this.run.bytes = scanner.bytes;
    scanner.captures = this.run.bounds;
    const { ledger, schemas } = this;
    for (let event = 0; event < schemas.length; event++) schemas[event] = this.plan.writers[event].begin();
    let count = 0;
    for (let end = start; end >= 0 && count < most; ) {
      end = this.read(scanner, end, count, ledger, schemas);
      if (end >= 0) count++;
    }
    this.matchedTo = count === 0 ? start : ledger[(count - 1) * this.layout.stride];
    scanner.captures = captures;
    scanner.breaks = breaks;
    return count;
  }

  private drop(records: number): void {
    const { builder } = this;
    for (let rows = records * this.layout.rows; rows > 0; rows--) {
      builder.batch.length--;
      builder.dropRow();
    }
  }
}

/** Of a record that has a shape, and is not the first of its run. */
export function recordTemplateOf<Plan extends RecordPlan>(
  all: Records<unknown>,
  record: number,
  plan: Plan,
  sink: StreakSink<Plan>,
  code: CodeCache,
): RecordTemplate<Plan> | undefined {
  const { scanner, bytes, extents } = all.run;
  const [first, next] = [all.starts[record], all.starts[record + 1]];
  const [from, to] = [first, next].map((phrase) => bytes.indexOf(NEWLINE, extents[2 * phrase - 1]) + 1);
  if (to - from > MAX_RECORD_BYTES) return undefined;
  const firstLine = all.run.lineOf(first) - scanner.text(from, extents[2 * first]).split('\n').length + 1;
  const records = all.alone(all.run.slice(first, next, firstLine));
  const repeats = repeatsIn(records);
  if (repeats === undefined || records.usesOf(0).length > MAX_NODES) return undefined;
  const { run } = records;
  const holes: Template[] = [];
  let isAlike = true;
  const renumbered = (part: Template, offset: number): Template => {
    if (Array.isArray(part)) return part.map((inner) => renumbered(inner, offset));
    if (typeof part !== 'object' || !('kind' in part) || part.kind !== 'capture') return part;
    const slot = offset + part.slot;
    const earlier = repeats.get(slot);
    [holes[slot]] = part.body as Template[];
    if (earlier === undefined) return capture(slot, part.body);
    isAlike &&= holes[earlier] === holes[slot];
    return capture(slot, { kind: 'same', slot: earlier });
  };
  const parts = run.phrases.map(({ template }, phrase) => [
    gapOf(scanner.text(phrase === 0 ? from : run.extents[2 * phrase - 1], run.extents[2 * phrase])),
    renumbered(template, run.offsets[phrase] / 2),
  ]);
  if (!isAlike) return undefined;
  const match = compileHole([parts, gapOf(scanner.text(extents[2 * next - 1], to))], code, []);
  return new RecordTemplate(records, scanner.text(from, to).split('\n').length - 1, match, plan, sink, code);
}

/** By a hole's slot in the record, the first that has the same node. Undefined if one node is written in two ways. */
function repeatsIn({
  run,
  nodes,
  phraseOf,
  firstOf,
  firstMentions,
}: Records<unknown>): Map<number, number> | undefined {
  const slotOf = (mention: number): number => run.offsets[phraseOf[mention]] / 2 + nodes[mention].term.slot;
  const repeats = new Map<number, number>();
  for (let mention = 0; mention < firstMentions[1]; mention++) {
    const first = firstOf[mention];
    if (first === mention) continue;
    if (!run.isRepeat(phraseOf[mention], nodes[mention].term, phraseOf[first], nodes[first].term)) return undefined;
    if (nodes[mention].hole >= 0) repeats.set(slotOf(mention), slotOf(first));
  }
  return repeats;
}
