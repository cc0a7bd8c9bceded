// Decides when a template for whole records is worth making, and when it has ceased to pay.
import { CodeCache } from '../../../compiler/emit/code.js';
import { type RecordPlan, type RecordTemplate, recordTemplateOf, type StreakSink } from './record-template.js';
import type { Records, Shape } from './records.js';

/** So many alike records in a row make a template. Each one that does not pay doubles it. */
const SHORTEST_STREAK = 8;
const RECORDS_TO_PAY = 2 ** 14;
/** Each record that the template writes earns one credit, and each line at which it is tried in vain costs one. */
const [MOST_CREDIT, FIRST_CREDIT] = [2 ** 12, 2 ** 8];
/** Changing from phrases to the template and back costs as much as this many records save. */
const ENTRY_COST = 24;
const MAX_FUNCTIONS = 100;

/** A service's messages mostly have the records of earlier ones, for which the code is optimised already. */
let code = new CodeCache(true);

export class Streaks<Plan extends RecordPlan = RecordPlan> {
  template: RecordTemplate<Plan> | undefined = undefined;
  private shape: Shape<Plan> | undefined = undefined;
  private length = 0;
  private needed = SHORTEST_STREAK;
  private credit = 0;

  constructor(private readonly sink: StreakSink<Plan>) {}

  /** Hears of each record that has just got its shape, unless it is the first of its run. */
  note(records: Records<Plan>, record: number, shape: Shape<Plan> | undefined): void {
    this.length = shape === this.shape ? this.length + 1 : 1;
    this.shape = shape;
    if (this.length >= this.needed && this.template === undefined && shape?.plan)
      this.learn(records, record, shape.plan);
  }

  missed(): void {
    this.settle(-1);
  }

  wrote(records: number, isEntry: boolean): void {
    this.settle(records - (isEntry ? ENTRY_COST : 0) - 1);
  }

  forget(): void {
    if (this.template && this.template.written >= RECORDS_TO_PAY) this.needed = SHORTEST_STREAK;
    this.template = undefined;
    this.length = 0;
  }

  private settle(credit: number): void {
    this.credit = Math.min(MOST_CREDIT, this.credit + credit);
    if (this.credit < 0) this.forget();
  }

  private learn(records: Records<Plan>, record: number, plan: Plan): void {
    if (code.size > MAX_FUNCTIONS) code = new CodeCache(true);
    this.template = recordTemplateOf(records, record, plan, this.sink, code);
    this.needed *= 2;
    this.credit = FIRST_CREDIT;
  }
}
