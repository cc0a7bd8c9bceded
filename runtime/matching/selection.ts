// The one place that decides which candidates fire and what they consume.
import { isOpenToTheRight } from '../../compiler/analysis/triggers.js';
import { slotsOf } from '../../compiler/analysis/walk.js';
import type { Gap, PatternPlan } from '../../compiler/plan.js';
import type { Entry } from '../state/entry.js';
import type { RuleContext, Scope } from '../state/runner.js';
import { bySeq, type Candidate, newestFirst, oldestFirst } from './candidate.js';
import { type GapWatch, isInUse } from './gaps.js';

export class Selection {
  /** Whether the current trigger is a deadline. */
  isDeadline = false;
  private candidates: Candidate[] = [];
  /** Under `cumulative`, by leaf. */
  private merged: Set<Entry>[] | null = null;
  private readonly matchSlots: readonly number[];
  private readonly waiting: readonly Gap[];
  private readonly hasCollectors: boolean;
  private readonly lateTest: ((scope: Scope) => boolean) | null;

  /** `watches` has null for a gap that the detector sees to itself. */
  constructor(
    private readonly rule: RuleContext<PatternPlan>,
    private readonly watches: readonly (GapWatch | null)[],
    private readonly onConsumed: (entry: Entry) => void,
  ) {
    const { plan, code } = rule;
    this.matchSlots = slotsOf(plan.pattern);
    this.waiting = plan.gaps.filter(isOpenToTheRight);
    this.hasCollectors = plan.gaps.some((gap) => gap.kind === 'collect');
    const late = plan.checks.filter((check) => check.late || check.slots.length < 2);
    this.lateTest = late.length > 0 ? code.test(late) : null;
  }

  /**
   * Takes a match of unconsumed events that fits the window and meets every check over two or more slots that is not
   * late. Tells whether it is a candidate: whether its gaps and the other checks hold. The order of offers is free.
   */
  offer(scope: Scope): boolean {
    const { slots } = scope;
    const { matchSlots, watches } = this;
    this.rule.spend(matchSlots.length);
    let first: Entry | null = null;
    let last: Entry | null = null;
    let lastSlot = 0;
    for (let i = 0; i < matchSlots.length; i++) {
      const entry = slots[matchSlots[i]];
      if (entry === null) continue;
      if (first === null || entry.seq < first.seq) first = entry;
      if (last !== null && entry.seq < last.seq) continue;
      last = entry;
      lastSlot = matchSlots[i];
    }
    if (first === null || last === null || this.waits(scope) !== this.isDeadline) return false;
    for (let gap = 0; gap < watches.length; gap++) {
      const watch = watches[gap];
      if (watch === null) continue;
      if (!isInUse(watch.gap, slots)) scope.collected[gap] = null;
      else if (!watch.holds(scope, { first, last, lastSlot })) {
        this.rule.counts.vetoes[gap]++;
        return false;
      }
    }
    if (this.lateTest !== null && !this.lateTest(scope)) return false;
    this.keep(scope, first);
    return true;
  }

  /** Under `cumulative`: whether a candidate so far has this event in this leaf. */
  has(leaf: number, entry: Entry): boolean {
    return this.merged?.[leaf].has(entry) ?? false;
  }

  /** The candidates that it has kept for the current trigger. */
  get size(): number {
    return this.candidates.length;
  }

  /** Readies it for the offers since it had this size to be made again. Only `unrestricted` would fire one twice. */
  rewind(size: number): void {
    if (this.rule.plan.mode === 'unrestricted') this.candidates.length = size;
  }

  /** Fires what the mode picks from the offers since the last call, and consumes. */
  finish(time: number): void {
    const { candidates } = this;
    if (candidates.length === 1) this.fire(candidates.pop() as Candidate, time);
    else if (candidates.length > 1) this.fireAll(time);
  }

  private fireAll(time: number): void {
    const { candidates } = this;
    this.candidates = [];
    if (!isSorted(candidates)) candidates.sort(oldestFirst);
    for (const candidate of candidates) this.fire(candidate, time);
  }

  private fire(candidate: Candidate, time: number): void {
    const { mode } = this.rule.plan;
    if (mode === 'continuous' && candidate.first.consumed) return;
    if (mode === 'continuous') this.consume([candidate.first]);
    else if (mode === 'chronicle') this.consumeAllOf(candidate);
    else if (mode === 'cumulative') this.mergeInto(candidate);
    this.rule.fire(candidate, time, candidate.first.partition, null);
  }

  private waits({ slots }: Scope): boolean {
    for (let i = 0; i < this.waiting.length; i++) if (isInUse(this.waiting[i], slots)) return true;
    return false;
  }

  private keep(scope: Scope, first: Entry): void {
    const { candidates } = this;
    const { mode } = this.rule.plan;
    if (mode === 'cumulative') {
      this.merge(scope);
      if (candidates.length > 0) return;
    }
    const candidate: Candidate = {
      slots: scope.slots.slice(),
      collected: this.hasCollectors ? scope.collected.slice() : scope.collected,
      merged: null,
      aggregates: scope.aggregates,
      first,
      inOrder: null,
    };
    if (candidates.length === 0 || mode === 'unrestricted' || mode === 'continuous') candidates.push(candidate);
    else if ((mode === 'recent' ? newestFirst : oldestFirst)(candidate, candidates[0]) < 0) candidates[0] = candidate;
  }

  private merge({ slots, collected }: Scope): void {
    const { plan } = this.rule;
    this.merged ??= plan.leaves.map(() => new Set());
    for (const slot of this.matchSlots) {
      const entry = slots[slot];
      if (entry) this.merged[plan.slots[slot].leaf].add(entry);
    }
    for (const [gap, members] of collected.entries()) {
      const leaf = this.merged[plan.slots[plan.gaps[gap].slots[0]].leaf];
      for (const entry of members ?? []) leaf.add(entry);
      // A collector that any candidate uses is bound, if only to nothing.
      if (members && this.candidates.length > 0) this.candidates[0].collected[gap] = members;
    }
  }

  private mergeInto(candidate: Candidate): void {
    candidate.merged = (this.merged ?? []).map((entries) => [...entries].sort(bySeq));
    this.merged = null;
    for (const entries of candidate.merged) this.consume(entries);
  }

  private consumeAllOf({ slots, collected }: Candidate): void {
    this.consume(slots);
    for (const members of collected) if (members !== null) this.consume(members);
  }

  private consume(entries: readonly (Entry | null)[]): void {
    for (const entry of entries) {
      if (entry === null) continue;
      entry.consumed = true;
      this.onConsumed(entry);
    }
  }
}

/** Most detectors offer in this order, and asking is far cheaper than `sort`. */
function isSorted(candidates: readonly Candidate[]): boolean {
  for (let i = 1; i < candidates.length; i++) if (oldestFirst(candidates[i - 1], candidates[i]) > 0) return false;
  return true;
}
