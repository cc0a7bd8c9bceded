// Takes an event of one kind to the rules that it concerns, in rule order.

import type { Guard } from '../../compiler/analysis/guards.js';
import { signatureOfTypes, unionOf } from '../../compiler/analysis/type-tests.js';
import { signatureOf } from '../../compiler/analysis/walk.js';
import type { EventAccess } from '../../compiler/emit/arrival.js';
import { emitPartition, emitSubject } from '../../compiler/emit/intake.js';
import { pathName } from '../../compiler/emit/layout.js';
import { cellsOf, soleCellsOf } from '../../compiler/emit/rows.js';
import type { Expr, TypeSet } from '../../compiler/plan.js';
import type { Row } from '../../events/row.js';
import type { Value } from '../../values/value.js';
import type { InHand, Intake, OnFailure, RunningRule } from '../rules/rule.js';
import type { EventId } from '../state/entry.js';
import { type Guarded, Hits, indexFor, type PredicateIndex } from './predicate-index.js';
import { ColumnTest, intervalOf, NO_NUMBERS, Sieve } from './sieve.js';
import { type Subscriber, subscribe } from './subscriber.js';

/** Stands for the id of a row, which makes its own. */
export const NO_ID = 0;

type Probe = (data: object, id: EventId, time: number, seq: number) => Value;

/** With fewer rules behind it, an index costs more than their own filters. */
const SMALLEST_INDEX = 3;
/** With more, a sieve would refuse few rows, and each test keeps a verdict for each value of a dictionary. */
const MAX_COLUMN_TESTS = 16;

function typesOf({ rule, leaves }: Subscriber): TypeSet {
  return unionOf(leaves.map((leaf) => rule.plan.leaves[leaf].types));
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

interface Index {
  readonly guarded: readonly Guarded[];
  readonly probe: Probe;
  readonly index: PredicateIndex;
}

/** Counts the events without a partition, for rules that have the same paths for it. */
interface PartitionCount {
  readonly probe: Probe;
  readonly tallies: readonly Tally[];
}

/** One for each set of types among those rules. Its test is null where all events of the kind have such a type. */
interface Tally {
  readonly test: Probe | null;
  withoutPartition: number;
}

export class Route {
  /** Null unless its events are rows, and each of its rules can sum them or refuse one by a single cell. */
  readonly sieve: Sieve | null;
  /** Null if no rule wants these events. */
  deliver: Intake | null;
  private readonly subscribers: readonly Subscriber[];
  /** By subscriber. */
  private readonly intakes: Intake[];
  private readonly indexes: Index[] = [];
  private readonly partitions: PartitionCount[] = [];
  private readonly unindexed: readonly number[];
  private readonly hits: Hits;

  /** `rules` are in rule order. */
  constructor(
    rules: readonly RunningRule[],
    private readonly access: EventAccess,
    isIndexed: (rule: RunningRule) => boolean,
    private readonly inHand: InHand,
    private readonly onFailure: OnFailure,
  ) {
    this.subscribers = rules.flatMap((rule) => subscribe(rule, access));
    this.hits = new Hits(this.subscribers.length);
    this.buildIndexes(isIndexed);
    this.unindexed = this.subscribers.flatMap(({ isBehindIndex }, number) => (isBehindIndex ? [] : [number]));
    this.intakes = this.subscribers.map((_, number) => this.laterIntake(number));
    this.deliver = this.delivery();
    this.sieve = access.isRow ? this.newSieve() : null;
  }

  get isEmpty(): boolean {
    return this.subscribers.length === 0;
  }

  prepare(): void {
    for (const number of this.subscribers.keys()) this.install(number);
  }

  private delivery(): Intake | null {
    const { intakes } = this;
    if (this.indexes.length > 0) return (data, id, seq) => this.deliverThroughIndexes(data, id, seq);
    if (intakes.length <= 1) return intakes[0] ?? null;
    return (data, id, seq) => {
      for (let i = 0; i < intakes.length; i++) intakes[i](data, id, seq);
    };
  }

  private deliverThroughIndexes(data: object, id: EventId, seq: number): void {
    const { indexes, hits, partitions, intakes, unindexed } = this;
    const { time } = this.inHand;
    for (let i = 0; i < partitions.length; i++) {
      if (partitions[i].probe(data, id, time, seq) !== null) continue;
      for (const tally of partitions[i].tallies)
        if (tally.test?.(data, id, time, seq) ?? true) tally.withoutPartition++;
    }
    hits.add(unindexed);
    for (let i = 0; i < indexes.length; i++) {
      const { probe, index } = indexes[i];
      const value = probe(data, id, time, seq);
      if (value === null) continue;
      const sole = indexes.length === 1 && unindexed.length === 0 ? index.sole(value) : -1;
      if (sole >= 0) {
        intakes[sole](data, id, seq);
        return;
      }
      index.add(value, hits);
    }
    hits.sort();
    for (let i = 0; i < hits.count; i++) intakes[hits.numbers[i]](data, id, seq);
    hits.clear();
  }

  /** A rule's code is generated when its first event comes. */
  private laterIntake(number: number): Intake {
    return (data, id, seq) => {
      try {
        this.install(number);
      } catch (error) {
        this.onFailure(this.subscribers[number].rule, error);
        return;
      }
      this.intakes[number](data, id, seq);
    };
  }

  private install(number: number): void {
    const { rule, leaves, missesEvents } = this.subscribers[number];
    const counts = missesEvents ? { withoutPartition: 0 } : rule.counts;
    const intake = rule.intakeFor(this.access, leaves, counts, this.onFailure);
    if (this.deliver === this.intakes[number]) this.deliver = intake;
    this.intakes[number] = intake;
  }

  private newIndex(guarded: readonly Guarded[]): Index {
    const [{ guard, subscriber }] = guarded;
    const probe = emitSubject<Probe>(this.subscribers[subscriber].rule.code.emitter, this.access, guard.subject);
    return { guarded, probe, index: indexFor(guarded) };
  }

  private newSieve(): Sieve | null {
    const { subscribers, access, unindexed } = this;
    const feeds = [];
    for (const { rule, guards, listens } of subscribers) {
      if (guards !== null) continue;
      const feed = listens ? null : rule.feedFor(access);
      if (feed === null) return null;
      feeds.push(feed);
    }
    const filtering = subscribers.filter(({ guards }) => guards !== null);
    const paths = new Map(filtering.flatMap(({ rule }) => rule.plan.partition.map((path) => [pathName(path), path])));
    const keys = Array.from(paths.values(), (path) => cellsOf(path, access));
    const own = unindexed.flatMap(
      (subscriber) => subscribers[subscriber].guards?.map((guard) => [{ guard, subscriber }]) ?? [],
    );
    const groups = [...this.indexes.map(({ guarded }) => guarded), ...own];
    if (keys.length + groups.length > MAX_COLUMN_TESTS) return null;
    const columns = groups.map(([{ guard }]) => soleCellsOf(guard.subject, access));
    if (!keys.every((cells) => cells !== null) || !columns.every((cells) => cells !== null)) return null;
    // A row that may lack a partition is wanted, so that it is counted. No filter runs on it, so these tests come first.
    const tests = [
      ...keys.map((cells) => new ColumnTest(cells, NO_NUMBERS, () => false)),
      ...groups.map(
        (group, i) => new ColumnTest(columns[i], intervalOf(group.map(({ guard }) => guard)), this.judgeOf(group)),
      ),
    ];
    return new Sieve(
      tests,
      feeds,
      unindexed.map((number) => subscribers[number].rule),
    );
  }

  private judgeOf(guarded: readonly Guarded[]): (row: Row) => boolean {
    const { hits } = this;
    let known = this.indexes.find((index) => index.guarded === guarded);
    return (row) => {
      known ??= this.newIndex(guarded);
      const value = known.probe(row, NO_ID, row.time, 0);
      if (value !== null) known.index.add(value, hits);
      const isMet = hits.count > 0;
      hits.clear();
      return isMet;
    };
  }

  private buildIndexes(isIndexed: (rule: RunningRule) => boolean): void {
    const { subscribers, access } = this;
    const guarded = subscribers.flatMap(({ rule, guards }, subscriber): Guarded[] =>
      guards && isIndexed(rule) ? guards.map((guard) => ({ guard, subscriber })) : [],
    );
    const groups = groupBy(guarded, ({ guard }) => likenessOf(guard));
    for (const { subscriber } of guarded) subscribers[subscriber].isBehindIndex = true;
    for (const { subscriber } of groups.filter((group) => group.length < SMALLEST_INDEX).flat()) {
      subscribers[subscriber].isBehindIndex = false;
    }
    for (const group of groups) {
      const members = group.filter(({ subscriber }) => subscribers[subscriber].isBehindIndex);
      if (members.length > 0) this.indexes.push(this.newIndex(members));
    }
    const partitioned = subscribers.filter(({ missesEvents, rule }) => missesEvents && rule.plan.partition.length > 0);
    for (const group of groupBy(partitioned, ({ rule }) => rule.plan.partition.map(pathName).join())) {
      const tallies = groupBy(group, (subscriber) => signatureOfTypes(typesOf(subscriber))).map((alike) =>
        this.newTally(alike),
      );
      this.partitions.push({ probe: emitPartition<Probe>(group[0].rule.code.emitter, access), tallies });
    }
  }

  private newTally(alike: readonly Subscriber[]): Tally {
    const [{ rule }] = alike;
    const types = typesOf(alike[0]);
    const subject: Expr = { op: 'is', event: { of: 'self', latest: null }, types, span: rule.plan.span };
    const test = types.defined ? emitSubject<Probe>(rule.code.emitter, this.access, subject) : null;
    const tally = { test, withoutPartition: 0 };
    for (const subscriber of alike) subscriber.rule.tallies.push(tally);
    return tally;
  }
}
