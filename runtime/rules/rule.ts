// One rule in a running engine: its runner, what stands before and behind that, and its limits.

import type { EventAccess } from '../../compiler/emit/arrival.js';
import type { CodeCache } from '../../compiler/emit/code.js';
import { Counters } from '../../compiler/emit/counters.js';
import { emitIntake } from '../../compiler/emit/intake.js';
import { emitRowReaders } from '../../compiler/emit/rows.js';
import { countsEvents, type RulePlan } from '../../compiler/plan.js';
import type { Key } from '../../values/key.js';
import type { Limits } from '../../values/limits.js';
import type { SeenTypes } from '../access/seen-types.js';
import type { EntryOfRow } from '../aggregates/last-entries.js';
import type { PaneFeed } from '../aggregates/pane-feed.js';
import { SteppedRunner } from '../aggregates/stepped.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import type { Alarms } from '../state/alarms.js';
import { type EventId, Roles } from '../state/entry.js';
import { LimitError } from '../state/errors.js';
import { LatestEvents, Ordinals } from '../state/keyed.js';
import type { Pauses } from '../state/once.js';
import type { RuleCode, RuleContext, RuleCounts, Runner, Scope, Shared } from '../state/runner.js';
import { likenessOf, type SharedStates, type Use } from '../state/sharing.js';
import type { SweepBudget } from '../state/sweep-budget.js';
import { Firing, type FiringContext } from './firing.js';
import { ruleCodeFor } from './rule-code.js';

export type Intake = (data: object, id: EventId, seq: number) => void;
export type OnFailure = (rule: RunningRule, error: unknown) => void;

/** The event that is being delivered. As an argument, its time would be put on the heap for each call. */
export interface InHand {
  readonly time: number;
}

/** The engine, as its rules see it. */
export interface EngineContext extends FiringContext {
  readonly knowledge: KnowledgeSource | null;
  readonly limits: Limits;
  readonly cache: CodeCache;
  readonly clock: { readonly now: number };
  readonly inHand: InHand;
  readonly seenTypes: SeenTypes;
  readonly alarms: Pick<Alarms<RunningRule>, 'set'>;
  readonly sharedStates: SharedStates<RunningRule>;
  readonly sweepBudget: SweepBudget;
  shares(plan: RulePlan): boolean;
  strategyOf(plan: RulePlan): string;
  runnerFor(rule: RuleContext): Runner;
  checkMemory(): void;
}

export const IDLE_RUNNER: Runner = {
  phase: 1,
  accept: () => {},
  wake: () => {},
  begin: () => {},
  collect: () => {},
  held: () => ({ events: 0, partialMatches: 0 }),
  waiting: () => 0,
  save: () => ({ entries: [], data: null }),
  restore: () => {},
};

/** Unwinds a search that has used up its allowance. */
const ABANDONED = Symbol('abandoned search');
/** As a share of the limit on candidates, so that abandoned searches leave most of that to the one that finishes. */
const GREATEST_ALLOWANCE = 1 / 64;

export class RunningRule implements RuleContext {
  readonly code: RuleCode;
  readonly counts: RuleCounts;
  readonly clock: { readonly now: number };
  readonly firing: Firing;
  readonly latest: LatestEvents | null;
  readonly ordinals: Ordinals | null;
  /** It keeps this when the program is replaced by one for which `auto` would pick another. */
  readonly strategy: string;
  runner: Runner;
  readonly phase: number;
  alarm = Number.POSITIVE_INFINITY;
  readonly noRoles = new Roles([]);
  /** Events without a partition that dispatch has counted for many rules at once. */
  readonly tallies: { withoutPartition: number }[] = [];
  /** Its place in rule order. */
  order = 0;
  failure: LimitError | null = null;
  /** Its stores and pane streams, shared or not. */
  readonly uses: Use<RunningRule>[] = [];
  private readonly eventCount = new Counters(1);
  private readonly nextSweepBudget: () => number;
  private readonly fullBudget: number;
  private budget = 0;
  /** Where the budget must not fall below. It is above 0 only inside `within`. */
  private floor = 0;

  /** `since` is where in the stream the rule began. Rules share state only if they have seen the same events. */
  constructor(
    readonly plan: RulePlan,
    readonly since: number,
    private readonly engine: EngineContext,
  ) {
    const holdKeys = (size: number): void => {
      if (size > engine.limits.heldState) this.exceed('heldState');
    };
    const vetoes = plan.kind === 'pattern' ? plan.gaps.map(() => 0) : [];
    this.counts = { detections: 0, droppedByOnce: 0, uncountedByOnce: 0, withoutPartition: 0, withoutGroup: 0, vetoes };
    this.clock = engine.clock;
    this.nextSweepBudget = engine.sweepBudget.join();
    this.fullBudget = Math.min(engine.limits.candidates, Number.MAX_SAFE_INTEGER);
    this.code = ruleCodeFor(plan, engine.host, engine.knowledge, engine.cache);
    this.firing = new Firing(this, engine, holdKeys);
    this.latest = plan.latest.length > 0 ? new LatestEvents(plan.latest.length, holdKeys) : null;
    this.ordinals = countsEvents(plan.window) ? new Ordinals(holdKeys, () => this.collectedSize()) : null;
    this.strategy = engine.strategyOf(plan);
    this.runner = engine.runnerFor(this);
    this.phase = this.runner.phase;
  }

  /** The events that have reached it. */
  get events(): number {
    return this.eventCount.get(0);
  }

  set events(count: number) {
    this.eventCount.set(0, count);
  }

  setAlarm(instant: number): void {
    // A shared pane stream still wakes a rule that has stopped.
    if (this.runner !== IDLE_RUNNER) this.engine.alarms.set(this, instant);
  }

  fire(scope: Scope, time: number, key: Key, windowEnd: number | null): void {
    this.firing.fire(scope, time, key, windowEnd);
  }

  spend(candidates: number): void {
    this.budget -= candidates;
    if (this.budget < this.floor) this.overspend();
  }

  within(allowance: number, search: () => void): boolean {
    const outer = this.floor;
    this.floor = Math.max(outer, this.budget - Math.min(allowance, Math.floor(this.fullBudget * GREATEST_ALLOWANCE)));
    try {
      search();
      return true;
    } catch (error) {
      if (error !== ABANDONED || this.budget < outer) throw error;
      return false;
    } finally {
      this.floor = outer;
    }
  }

  get pauses(): Pauses | null {
    return this.firing.pauses;
  }

  spent(): number {
    return this.fullBudget - this.budget;
  }

  resetBudget(): void {
    this.budget = this.fullBudget;
  }

  hold(size: number): void {
    if (size <= this.engine.limits.heldState) return;
    if (this.collectedSize() > this.engine.limits.heldState) this.exceed('heldState');
  }

  /** Near the limit it sweeps more often, but not so often that sweeping is all it does. */
  roomAfter(size: number): number {
    const { limits } = this.engine;
    if (size > 0) this.engine.checkMemory();
    // The event that restarts an empty store is not counted, so an empty rule looks again halfway to the limit.
    const left = size > 0 ? limits.heldState - size : Math.floor(limits.heldState / 2);
    return Math.min(Math.max(size, this.nextSweepBudget()), Math.max(left, Math.floor(size / 16)));
  }

  share<State>(
    leaf: number,
    signature: string | null,
    alsoWanted: boolean,
    create: () => State,
    node: string | null = `leaf${leaf}`,
  ): Shared<State> {
    const entries =
      signature !== null && this.engine.shares(this.plan)
        ? likenessOf(this.plan, this.code.emitter.layout, leaf)
        : null;
    const likeness = entries && `${this.since} ${entries} ${signature}`;
    const use = this.engine.sharedStates.use(likeness, this, leaf, alsoWanted, create);
    use.node = node;
    this.uses.push(use);
    return use as Shared<State>;
  }

  /** The rule and leaf whose filter runs for this leaf: its own, unless another rule feeds it. */
  feederOf(leaf: number): { readonly owner: RunningRule; readonly leaf: number } {
    const uses = this.uses.filter((use) => use.leaf === leaf);
    const isOwn = uses.length === 0 || uses.some((use) => use.feeds || use.alsoWanted);
    return isOwn ? { owner: this, leaf } : (uses[0].users[0] ?? { owner: this, leaf });
  }

  /** Whether an event of the leaf's type has come. */
  hasSeen(leaf: number): boolean {
    return this.engine.seenTypes.has(this.plan.leaves[leaf].types);
  }

  /** The leaves that it needs events of this kind for. */
  leavesFor(access: EventAccess): number[] {
    return this.plan.leaves.flatMap(({ types }, leaf) =>
      access.is(types) && this.feederOf(leaf).owner === this ? [leaf] : [],
    );
  }

  intakeFor(access: EventAccess, leaves: readonly number[], counts: object, onFailure: OnFailure): Intake {
    const { runner, noRoles: roles, ordinals, latest } = this;
    return emitIntake(this.code.emitter, access, leaves, {
      inHand: this.engine.inHand,
      rule: this,
      events: this.eventCount,
      onFailure,
      runner,
      counts,
      roles,
      ordinals,
      latest,
      once: this.firing.pauses,
    });
  }

  /** Null unless it can take many rows of this kind at once. */
  feedFor(access: EventAccess): PaneFeed | null {
    const { plan, runner, counts, noRoles: roles } = this;
    if (plan.kind !== 'aggregate' || !(runner instanceof SteppedRunner) || plan.leaves[0].filter.length > 0)
      return null;
    const readers = emitRowReaders<EntryOfRow>(this.code.emitter, plan, access, { counts, roles });
    return readers && runner.feedFor(readers, () => this.engine.limits.heldState);
  }

  withoutPartition(): number {
    return this.tallies.reduce((sum, tally) => sum + tally.withoutPartition, this.counts.withoutPartition);
  }

  /** All that it holds, as the limit counts it. */
  size(): number {
    const { events, partialMatches } = this.runner.held();
    return events + partialMatches;
  }

  /** The keys that it keeps for `LATEST`, `ONCE` and a counted window. */
  keys(): number {
    return this.keyedMaps().reduce((sum, map) => sum + (map?.size ?? 0), 0);
  }

  /** Lets go of all that it holds, so that the other rules have the memory. */
  stop(failure: LimitError | null): void {
    this.failure = failure;
    this.runner = IDLE_RUNNER;
    for (const use of this.uses.splice(0)) use.leave();
    for (const map of this.keyedMaps()) map?.clear();
    this.firing.repeats.clear();
  }

  private collectedSize(): number {
    this.runner.collect();
    return this.size();
  }

  private keyedMaps(): (Map<unknown, unknown> | undefined)[] {
    return [...(this.latest?.byClause ?? []), this.ordinals?.counts, this.firing.pauses?.ends];
  }

  private overspend(): never {
    if (this.floor === 0) this.exceed('candidates');
    this.budget = this.floor - 1;
    throw ABANDONED;
  }

  private exceed(limit: 'candidates' | 'heldState'): never {
    throw LimitError.past(this.plan, limit, this.engine.limits);
  }
}
