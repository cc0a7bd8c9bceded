// How a rule takes an event of one kind: re-arm ONCE, filter, copy what it reads, and note it for LATEST.
import { orderedFilter } from '../analysis/guards.js';
import type { Expr } from '../plan.js';
import { Arrival, type EventAccess } from './arrival.js';
import { type Code, joined, js, listed, NOTHING, type Unit } from './code.js';
import type { Counters } from './counters.js';
import type { RuleEmitter } from './rule-emitter.js';

interface LeafSet {
  with(leaf: number): LeafSet;
}

/** What little an event of one leaf does once all in a store has expired. With many rules, that is the usual case. */
export interface Lull {
  /** An `EventBuffer`. */
  readonly store: { readonly newestIn: Float64Array; readonly newestAt: number };
  /** How long after its newest event that is. */
  readonly after: number;
  /** Whether the event then becomes the store's only one. If not, it does nothing. */
  readonly restarts: boolean;
}

/** The running rule, as its intake calls it. */
export interface IntakeTarget {
  /** Has the `time` of the event in hand. */
  readonly inHand: object;
  /** Has `resetBudget()`. */
  readonly rule: object;
  readonly events: Counters;
  /** `(rule, error) => void` */
  readonly onFailure: unknown;
  /** Has `accept(entry)`. */
  readonly runner: { stepsFor?(roles: object): readonly unknown[]; lullFor?(leaf: number): Lull | null };
  /** Has `withoutPartition`. */
  readonly counts: object;
  /** The empty set of leaves. */
  readonly roles: LeafSet;
  /** Has `next(partition)`. Null unless the window counts events. */
  readonly ordinals: object | null;
  /** Has `get(latest, key)` and `set(latest, key, entry)`. */
  readonly latest: object | null;
  /** Has `rearm(values)`. */
  readonly once: object | null;
}

const EVENT = js`data, id, time, seq`;

function provided(test: Code | null, statements: Code): Code {
  return test ? js`if (${test}) { ${statements} }` : statements;
}

/** Null if each event of this kind has the type of one of the leaves. */
function ofAnyType(rule: RuleEmitter, leaves: readonly number[], arrival: Arrival): Code | null {
  const tests = leaves.map((leaf) => arrival.typeTest(rule.plan.leaves[leaf].types));
  return tests.every((test) => test !== null) ? joined(tests, js` || `) : null;
}

function rearming(rule: RuleEmitter, access: EventAccess, arrival: Arrival, target: IntakeTarget): Code {
  const until = rule.plan.once?.until;
  if (!until || !access.is(until.types)) return NOTHING;
  const { emitter, unit } = arrival;
  const holds = until.condition ? js`${emitter.truth(until.condition)} === true` : js`true`;
  const key = listed(until.key.map((expr) => emitter.value(expr)));
  return provided(arrival.typeTest(until.types), js`if (${holds}) ${unit.constant(target.once)}.rearm([${key}]);`);
}

function duringLull(unit: Unit, { store, after, restarts }: Lull): Code {
  const newest = js`${unit.constant(store.newestIn)}[${unit.constant(store.newestAt)}]`;
  const restart = restarts ? js`${unit.constant(store)}.restart(entry);` : NOTHING;
  return js`if (time - ${newest} >= ${unit.constant(after)}) { ${restart} } else`;
}

/** `hasAll`: the entry has the roles of all these leaves. */
function handing(
  rule: RuleEmitter,
  leaves: readonly number[],
  hasAll: boolean,
  arrival: Arrival,
  target: IntakeTarget,
): Code {
  const { unit } = arrival;
  const columns = new Set(leaves.flatMap((leaf) => [...rule.layout.byLeaf[leaf]]));
  const steps = hasAll && target.runner.stepsFor?.(leaves.reduce((roles, leaf) => roles.with(leaf), target.roles));
  const lull = leaves.length === 1 && target.runner.lullFor?.(leaves[0]);
  return js`const entry = ${arrival.entry(columns, js`roles`, js`partition`, js`ordinal`)};
    ${lull ? duringLull(unit, lull) : NOTHING} {
      ${unit.constant(target.rule)}.resetBudget();
      ${steps ? steps.map((step) => js`${unit.constant(step)}(entry);`) : js`${unit.constant(target.runner)}.accept(entry);`}
    }`;
}

function matching(rule: RuleEmitter, leaves: readonly number[], arrival: Arrival, target: IntakeTarget): Code {
  const { plan } = rule;
  const { emitter, unit } = arrival;
  const none = unit.constant(target.roles);
  // The first leaves that take every event give it the same roles each time.
  const isTested = (leaf: number): boolean => plan.leaves[leaf].filter.length > 0 || !!plan.leaves[leaf].types.defined;
  const sure = leaves.slice(0, leaves.some(isTested) ? leaves.findIndex(isTested) : leaves.length);
  const start = sure.reduce((roles, leaf) => roles.with(leaf), target.roles);
  const filters = leaves.slice(sure.length).map((leaf, at) => {
    const extended = at === 0 ? unit.constant(start.with(leaf)) : js`roles.with(${leaf})`;
    const filter = js`if (${emitter.passes(orderedFilter(plan.leaves[leaf]))}) roles = ${extended};`;
    if (!plan.leaves[leaf].types.defined) return filter;
    const noted = js`${emitter.note(2 * plan.parts.length + leaf)};`;
    return provided(arrival.typeTest(plan.leaves[leaf].types), js`${noted} ${filter}`);
  });
  // A refused event still takes its place in a counted window, and may close it.
  const takesRefused = plan.kind === 'aggregate' && target.ordinals !== null;
  return js`
    const partition = ${arrival.key(plan.partition, plan)};
    if (partition === null) ${unit.constant(target.counts)}.withoutPartition++;
    else {
      const ordinal = ${target.ordinals ? js`${unit.constant(target.ordinals)}.next(partition)` : js`0`};
      let roles = ${sure.length > 0 ? unit.constant(start) : none};
      ${filters}
      if (${takesRefused ? js`true` : js`roles !== ${none}`}) {
        ${handing(rule, leaves, leaves.length === 1 || filters.length === 0, arrival, target)}
      }
    }`;
}

function noting(rule: RuleEmitter, access: EventAccess, arrival: Arrival, target: IntakeTarget): Code[] {
  const { unit } = arrival;
  return rule.plan.latest.flatMap((clause, index) => {
    if (!access.is(clause.types)) return [];
    const entry = arrival.entry(rule.layout.byLatest[index], unit.constant(target.roles), js`0`, js`0`);
    const note = js`${unit.constant(target.latest)}.set(${index}, ${arrival.key(clause.by, clause)}, ${entry});`;
    return [provided(arrival.typeTest(clause.types), note)];
  });
}

/** `(data, id, seq) => void`, for events that have the type of these leaves. */
export function emitIntake<Fn>(
  rule: RuleEmitter,
  access: EventAccess,
  leaves: readonly number[],
  target: IntakeTarget,
): Fn {
  const arrival = new Arrival(rule, access, target.latest);
  const { unit } = arrival;
  const body = js`
    const time = ${unit.constant(target.inHand)}.time;
    ${unit.constant(target.events.array)}[${unit.constant(target.events.start)}]++;
    try {
      ${rearming(rule, access, arrival, target)}
      ${leaves.length > 0 ? provided(ofAnyType(rule, leaves, arrival), matching(rule, leaves, arrival, target)) : NOTHING}
      ${noting(rule, access, arrival, target)}
    } catch (error) {
      ${unit.constant(target.onFailure)}(${unit.constant(target.rule)}, error);
    }`;
  return unit.build(js`data, id, seq`, body);
}

/** `(data, id, time, seq) => Value`: an expression about an arriving event. */
export function emitSubject<Fn>(rule: RuleEmitter, access: EventAccess, subject: Expr): Fn {
  const arrival = new Arrival(rule, access, null);
  return arrival.unit.build(EVENT, js`return ${arrival.emitter.value(subject)};`);
}

/** `(data, id, time, seq) => Key | null`: an arriving event's partition. */
export function emitPartition<Fn>(rule: RuleEmitter, access: EventAccess): Fn {
  const arrival = new Arrival(rule, access, null);
  return arrival.unit.build(EVENT, js`return ${arrival.key(rule.plan.partition, rule.plan)};`);
}
