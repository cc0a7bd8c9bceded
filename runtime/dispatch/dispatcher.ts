// The running rules together: dispatch, made events and the clock. It takes events that are in order already.
import { CodeCache } from '../../compiler/emit/code.js';
import type { Action, RulePlan } from '../../compiler/plan.js';
import type { Span } from '../../grammar/syntax.js';
import type { Limits } from '../../values/limits.js';
import type { Value } from '../../values/value.js';
import { SeenTypes } from '../access/seen-types.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import type { Detection } from '../rules/detection.js';
import { Host } from '../rules/host.js';
import type { HostOptions } from '../rules/options.js';
import { type EngineContext, RunningRule } from '../rules/rule.js';
import { Alarms, type Sleeper } from '../state/alarms.js';
import type { EventId } from '../state/entry.js';
import { LimitError } from '../state/errors.js';
import { isMemoryShort } from '../state/memory.js';
import { Queue } from '../state/queue.js';
import type { RuleContext, Runner } from '../state/runner.js';
import { SharedStates } from '../state/sharing.js';
import { SweepBudget } from '../state/sweep-budget.js';
import { type Kind, KindTable } from './kinds.js';
import { type Blueprint, inRuleOrder, type Lineup, movedSpan, renumbering } from './lineup.js';
import { Made } from './made.js';
import { Route } from './route.js';

const EVENTS_BETWEEN_MEMORY_CHECKS = 1 << 14;
const FEW_RULES = 4;
/** With fewer, generating their code as events come delays no event noticeably. */
const MANY_RULES = 50;
/** A rule that holds less than this is not what fills the memory. */
const SMALLEST_CULPRIT = 10_000;

/** Rules that begin when its alarm rings, before all else that is due then. */
interface DelayedStart extends Sleeper {
  readonly plans: ReadonlySet<RulePlan>;
}

export class Dispatcher implements EngineContext {
  readonly host: Host;
  readonly knowledge: KnowledgeSource | null;
  limits: Limits;
  cache = new CodeCache(false);
  readonly clock = { now: Number.NEGATIVE_INFINITY };
  /** It starts as a small integer, so that V8 keeps small times so in every entry. */
  readonly inHand = { time: 0 };
  readonly sharedStates = new SharedStates<RunningRule>();
  readonly sweepBudget = new SweepBudget();
  /** In rule order. */
  rules: RunningRule[] = [];
  paused: ReadonlySet<string> = new Set();
  kinds: KindTable;
  readonly seenTypes = new SeenTypes();
  readonly alarms = new Alarms<RunningRule | DelayedStart>();
  /** The place in the stream of the next event, made or not. */
  seq = 0;
  /** Set once a rule has failed with no one to tell. */
  failure: unknown = null;
  private readonly madeEvents = new Queue<{ readonly action: Action; readonly event: Made }>();
  /** By the plans of the present program. */
  private rulesByPlan = new Map<RulePlan, RunningRule>();
  private delayed: DelayedStart | null = null;
  /** Whether some rule was made from an earlier program. */
  private hasOlderRules = false;
  private schemaVersion = Number.NaN;
  private memoryCheckedAt = 0;

  /** No rule runs until `replace`. */
  constructor(
    public blueprint: Blueprint,
    private readonly options: HostOptions,
  ) {
    this.host = new Host(blueprint.source, blueprint.plan, blueprint.functions, options);
    this.host.spanNow = (rule, span) => this.spanNow(rule, span);
    this.knowledge = options.knowledge ?? null;
    this.limits = blueprint.limits;
    this.kinds = this.newKinds();
  }

  /** `prepare` gives the rules that are made their state. If anything throws, the earlier rules go on. */
  replace(lineup: Lineup, prepare: (added: readonly RunningRule[]) => void): void {
    const { blueprint, paused, kept, delay } = lineup;
    const order = inRuleOrder(blueprint, this.knowledge);
    for (const lookup of blueprint.plan.lookups) this.knowledge?.queryFor(lookup, blueprint.plan.prefixes);
    const before = this.blueprint;
    const added: RunningRule[] = [];
    try {
      this.adopt(blueprint);
      for (const plan of order) {
        if (paused.has(plan.name) || kept.has(plan) || delay?.rules.has(plan)) continue;
        added.push(new RunningRule(plan, lineup.sinceOf(plan), this));
      }
      prepare(added);
    } catch (error) {
      this.drop(added);
      this.adopt(before);
      throw error;
    }
    const staying = new Set(kept.values());
    this.drop(this.rules.filter((rule) => !staying.has(rule)));
    this.paused = paused;
    this.rulesByPlan = new Map([...kept, ...added.map((rule) => [rule.plan, rule] as const)]);
    if (this.delayed) this.alarms.remove(new Set([this.delayed]));
    this.delayed = delay && { plans: delay.rules, alarm: delay.until, phase: -1, order: 0 };
    if (this.delayed) this.alarms.set(this.delayed, this.delayed.alarm);
    this.rewire(order);
    if (added.length >= MANY_RULES) this.kinds.prepare();
  }

  /** Where a part of a rule stands in the present source, if the rule was made from an earlier one. */
  spanNow(name: string, span: Span): Span {
    if (!this.hasOlderRules) return span;
    for (const [plan, rule] of this.rulesByPlan) if (plan.name === name) return movedSpan(span, rule.plan, plan);
    return span;
  }

  isBehindSchema(): boolean {
    return this.knowledge !== null && this.knowledge.schemaVersion !== this.schemaVersion;
  }

  /** A new schema changes who sees what, and the order of rules. */
  followSchema(): void {
    this.rewire(inRuleOrder(this.blueprint, this.knowledge));
  }

  deliver(kind: Kind, data: object, id: EventId, time: number): void {
    this.clock.now = time;
    this.inHand.time = time;
    const { deliver } = kind.route;
    const seq = this.seq++;
    if (deliver !== null) deliver(data, id, seq);
    if (this.madeEvents.size > 0) this.deliverMade();
    if ((this.seq & (EVENTS_BETWEEN_MEMORY_CHECKS - 1)) === 0) this.checkMemory();
  }

  /** Handles all that is due at the alarms' next instant. */
  handleInstant(): void {
    const { alarms, clock } = this;
    const instant = alarms.due;
    while (alarms.due === instant) {
      const rule = alarms.take() as RunningRule;
      if (rule.phase < 0) {
        this.startDelayed();
        continue;
      }
      // A window ends in the millisecond before, and what it makes is delivered before any deadline.
      clock.now = rule.phase === 0 ? instant - 1 : instant;
      this.wake(rule);
      if (rule.phase === 0) this.deliverMade();
    }
    clock.now = instant;
    if (this.madeEvents.size > 0) this.deliverMade();
  }

  /** Drops all that cannot matter any more. */
  collect(): void {
    for (const rule of this.rules) rule.runner.collect();
  }

  shares(plan: RulePlan): boolean {
    return this.blueprint.shares(plan);
  }

  strategyOf(plan: RulePlan): string {
    return this.blueprint.strategyOf(plan);
  }

  runnerFor(rule: RuleContext): Runner {
    return this.blueprint.runnerFor(rule);
  }

  detected(detection: Detection): void {
    this.host.tell(this.options.onDetection, detection);
  }

  make(action: Action, values: readonly Value[], detection: Detection, index: number): void {
    const { kind, type } = this.kinds.made(action);
    if (!kind.route.isEmpty || this.kinds.hasDomains)
      this.madeEvents.push({ action, event: new Made(type, values, detection, index) });
  }

  checkMemory(): void {
    if (this.seq - this.memoryCheckedAt < EVENTS_BETWEEN_MEMORY_CHECKS / 16) return;
    this.memoryCheckedAt = this.seq;
    if (!isMemoryShort()) return;
    const sizes = this.rules.map((rule) => ({ rule, size: rule.size() + rule.keys() }));
    const [{ rule, size }] = sizes.sort((a, b) => b.size - a.size);
    const total = sizes.reduce((sum, other) => sum + other.size, 0);
    if (total >= SMALLEST_CULPRIT) this.fail(rule, LimitError.outOfMemory(rule.plan, size));
  }

  private wake(rule: RunningRule): void {
    try {
      rule.resetBudget();
      rule.runner.wake(rule.alarm);
    } catch (error) {
      this.fail(rule, error);
    }
  }

  private deliverMade(): void {
    for (let made = this.madeEvents.shift(); made !== undefined; made = this.madeEvents.shift()) {
      const { action, event } = made;
      const { kind } = this.kinds.made(action);
      const { route } = kind.typing ? this.kinds.typedAs(kind, event.typedFrom(kind.typing)) : kind;
      this.inHand.time = event.time;
      const seq = this.seq++;
      route.deliver?.(event, event.id, seq);
    }
  }

  private fail(rule: RunningRule, error: unknown): void {
    const { onRuleFailure } = this.options;
    if (rule.failure) return;
    if (!(error instanceof LimitError && onRuleFailure)) {
      this.failure ??= error;
      throw error;
    }
    rule.stop(error);
    this.kinds = this.newKinds();
    this.host.tell(onRuleFailure, error);
  }

  private adopt(blueprint: Blueprint): void {
    const { source, plan, functions, needs, limits } = blueprint;
    this.blueprint = blueprint;
    this.limits = limits;
    this.cache = plan.rules.length > FEW_RULES ? blueprint.sharedCode : new CodeCache(false);
    this.host.follow(source, plan, functions);
    this.seenTypes.watch(needs.types);
    this.sharedStates.close();
  }

  private drop(rules: readonly RunningRule[]): void {
    for (const rule of rules) {
      rule.stop(null);
      this.host.forget(rule.plan.name);
    }
    this.alarms.remove(new Set(rules));
  }

  private startDelayed(): void {
    const { plans, alarm } = this.delayed as DelayedStart;
    this.delayed = null;
    this.sharedStates.close();
    this.clock.now = alarm;
    const added = Array.from(plans, (plan) => new RunningRule(plan, this.seq, this));
    for (const rule of added) {
      this.rulesByPlan.set(rule.plan, rule);
      rule.runner.begin(alarm);
    }
    this.followSchema();
  }

  private rewire(order: readonly RulePlan[]): void {
    this.schemaVersion = this.knowledge?.schemaVersion ?? 0;
    this.rules = order.flatMap((plan) => this.rulesByPlan.get(plan) ?? []);
    this.hasOlderRules = [...this.rulesByPlan].some(([plan, rule]) => rule.plan !== plan);
    for (const [place, rule] of this.rules.entries()) {
      rule.order = place;
      // The routes that kept these counts are about to go.
      for (const tally of rule.tallies.splice(0)) rule.counts.withoutPartition += tally.withoutPartition;
    }
    this.alarms.reorder();
    this.kinds = this.newKinds();
  }

  private newKinds(): KindTable {
    const { needs, plan, isIndexed } = this.blueprint;
    const renumbered = this.hasOlderRules ? renumbering(plan) : null;
    return new KindTable(needs, this.knowledge, this.seenTypes, (access) => {
      const rules = needs
        .rulesFor(access.classes)
        .flatMap((rule) => this.rulesByPlan.get(rule) ?? [])
        .filter((rule) => rule.failure === null)
        .sort((a, b) => a.order - b.order);
      const onFailure = (rule: RunningRule, error: unknown): void => this.fail(rule, error);
      return new Route(rules, renumbered?.(access) ?? access, (rule) => isIndexed(rule.plan), this.inHand, onFailure);
    });
  }
}
