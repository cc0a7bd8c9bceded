// Takes an event of one kind to the rules that it concerns, in rule order.
import { type Guard, guardOf } from '../../compiler/analysis/guards.js';
import { signatureOf } from '../../compiler/analysis/walk.js';
import { type EventAccess, emitPartition, emitSubject } from '../../compiler/emit/intake.js';
import type { Value } from '../../values/value.js';
import type { EventId } from './entry.js';
import { type Gate, type Guarded, gateFor, Hits } from './gates.js';
import type { Intake, RunningRule } from './rule.js';

type Probe = (data: object, id: EventId, time: number, seq: number) => Value;

/** With fewer rules behind it, a gate costs more than their own filters. */
const SMALLEST_GATE = 3;

class Subscriber {
  intake: Intake | null = null;
  /** Behind a gate it does not see all events, so the route counts those without a partition for it. */
  isGated = false;

  constructor(
    readonly rule: RunningRule,
    readonly leaves: readonly number[],
    /** Null if it needs events that fail its filters too. */
    readonly guards: readonly Guard[] | null,
  ) {}
}

function subscribe(rule: RunningRule, access: EventAccess): Subscriber[] {
  const { plan } = rule;
  const leaves = rule.leavesFor(access);
  const listens = [...plan.latest, plan.once?.until].some((clause) => clause && access.is(clause.types));
  const guards = leaves.map((leaf) => guardOf(plan.leaves[leaf]));
  const isGuarded = !listens && rule.ordinals === null && guards.every((guard) => guard !== null);
  return leaves.length > 0 || listens ? [new Subscriber(rule, leaves, isGuarded ? guards : null)] : [];
}

function likenessOf(guard: Guard): string {
  return `${guard.kind === 'threshold' ? guard.operator : guard.kind} ${signatureOf(guard.subject)}`;
}

function groupBy<Item>(items: readonly Item[], likeness: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = likeness(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export class Route {
  private readonly subscribers: readonly Subscriber[];
  private readonly gates: { readonly probe: Probe; readonly gate: Gate }[] = [];
  private readonly partitions: { readonly probe: Probe; withoutPartition: number }[] = [];
  private readonly ungated: readonly number[];
  private readonly hits: Hits;

  /** `rules` are in rule order. */
  constructor(
    rules: readonly RunningRule[],
    private readonly access: EventAccess,
    isIndexed: (rule: RunningRule) => boolean,
    private readonly onFailure: (rule: RunningRule, error: unknown) => void,
  ) {
    this.subscribers = rules.flatMap((rule) => subscribe(rule, access));
    this.hits = new Hits(this.subscribers.length);
    this.buildGates(isIndexed);
    this.ungated = this.subscribers.flatMap(({ isGated }, number) => (isGated ? [] : [number]));
  }

  get isEmpty(): boolean {
    return this.subscribers.length === 0;
  }

  prepare(): void {
    for (const subscriber of this.subscribers) subscriber.intake ??= this.intakeOf(subscriber);
  }

  deliver(data: object, id: EventId, time: number, seq: number): void {
    const { subscribers } = this;
    if (this.gates.length > 0) this.deliverThroughGates(data, id, time, seq);
    else for (let i = 0; i < subscribers.length; i++) this.deliverTo(subscribers[i], data, id, time, seq);
  }

  private deliverThroughGates(data: object, id: EventId, time: number, seq: number): void {
    const { gates, hits, partitions } = this;
    for (let i = 0; i < partitions.length; i++) {
      if (partitions[i].probe(data, id, time, seq) === null) partitions[i].withoutPartition++;
    }
    hits.add(this.ungated);
    for (let i = 0; i < gates.length; i++) {
      const value = gates[i].probe(data, id, time, seq);
      if (value !== null) gates[i].gate(value, hits);
    }
    hits.sort();
    for (let i = 0; i < hits.count; i++) this.deliverTo(this.subscribers[hits.numbers[i]], data, id, time, seq);
    hits.clear();
  }

  private deliverTo(subscriber: Subscriber, data: object, id: EventId, time: number, seq: number): void {
    const { rule } = subscriber;
    try {
      rule.events++;
      rule.resetBudget();
      subscriber.intake ??= this.intakeOf(subscriber);
      subscriber.intake(data, id, time, seq);
    } catch (error) {
      this.onFailure(rule, error);
    }
  }

  private intakeOf({ rule, leaves, isGated }: Subscriber): Intake {
    return rule.intakeFor(this.access, leaves, isGated ? { withoutPartition: 0 } : rule.counts);
  }

  private buildGates(isIndexed: (rule: RunningRule) => boolean): void {
    const { subscribers, access } = this;
    const guarded = subscribers.flatMap(({ rule, guards }, subscriber): Guarded[] =>
      guards && isIndexed(rule) ? guards.map((guard) => ({ guard, subscriber })) : [],
    );
    const groups = groupBy(guarded, ({ guard }) => likenessOf(guard));
    for (const { subscriber } of guarded) subscribers[subscriber].isGated = true;
    for (const { subscriber } of groups.filter((group) => group.length < SMALLEST_GATE).flat()) {
      subscribers[subscriber].isGated = false;
    }
    for (const group of groups) {
      const members = group.filter(({ subscriber }) => subscribers[subscriber].isGated);
      if (members.length === 0) continue;
      const [{ guard, subscriber }] = members;
      const probe = emitSubject<Probe>(subscribers[subscriber].rule.code.emitter, access, guard.subject);
      this.gates.push({ probe, gate: gateFor(members) });
    }
    const partitioned = subscribers.filter(({ isGated, rule }) => isGated && rule.plan.partition.length > 0);
    for (const group of groupBy(partitioned, ({ rule }) => rule.plan.partition.map((path) => path.id).join())) {
      const tally = { probe: emitPartition<Probe>(group[0].rule.code.emitter, access), withoutPartition: 0 };
      this.partitions.push(tally);
      for (const { rule } of group) rule.tallies.push(tally);
    }
  }
}
