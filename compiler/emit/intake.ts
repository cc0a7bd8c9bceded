// How a rule takes an event of one kind: re-arm ONCE, filter, copy what it reads, and note it for LATEST.
import { valueOfJson } from '../../values/json.js';
import type { Path } from '../../values/name.js';
import { orderedFilter } from '../analysis/guards.js';
import type { EventRef, Expr, TypeSet } from '../plan.js';
import { type Code, js, listed, NOTHING, type Unit } from './code.js';
import { ExpressionEmitter, type Placed } from './expression.js';
import { type Column, INLINE_COLUMNS, latestColumn, pathColumn, type Timing } from './layout.js';
import type { RuleEmitter } from './rule-emitter.js';

/** How to read the events of one kind. */
export interface EventAccess {
  is(types: TypeSet): boolean;
  /** The name of a plain object's field, or `(data, id, time) => column`. */
  reader(path: Path, timing: Timing): string | object;
}

/** The running rule, as its intake calls it. */
export interface IntakeTarget {
  /** Has `accept(entry)`. */
  readonly runner: { stepsFor?(roles: object): readonly unknown[] };
  /** Has `withoutPartition`. */
  readonly counts: object;
  /** The empty set of leaves. */
  readonly roles: { with(leaf: number): object };
  /** Has `next(partition)`. Null unless the window counts events. */
  readonly ordinals: object | null;
  /** Has `get(latest, key)` and `set(latest, key, entry)`. */
  readonly latest: object | null;
  /** Has `rearm(values)`. */
  readonly once: object | null;
}

const EVENT = js`data, id, time, seq`;

/** Reads an arriving event, each column at most once. */
class Arrival {
  readonly unit: Unit;
  readonly emitter: ExpressionEmitter;
  private readonly variables = new Map<string, Code>();

  constructor(
    private readonly rule: RuleEmitter,
    private readonly access: EventAccess,
    private readonly latest: object | null,
  ) {
    this.unit = rule.newUnit();
    const joined = this.unit.variable();
    const ofLatest = rule.overEntries(this.unit, 'arrival', () => joined);
    this.emitter = new ExpressionEmitter(this.unit, rule.environment, (expr) => {
      if (expr.op === 'aggregate') return this.aggregateOfOne(expr.aggregate);
      if ('event' in expr && expr.event.latest !== null) {
        const event: EventRef = { of: 'self', latest: null };
        const value = ofLatest.value({ ...expr, event });
        return js`((${joined} = ${this.column(latestColumn(expr.event.latest))}) === null ? null : ${value})`;
      }
      if (expr.op === 'time') return this.emitter.time(js`time`);
      const stored = rule.layout.storedAs(expr, 'arrival');
      return stored && this.column(stored.column);
    });
  }

  key(paths: readonly Path[], at: Placed): Code {
    const { emitter } = this;
    return emitter.key(paths.map((path) => emitter.unlessList(this.column(pathColumn(path, 'arrival')), at)));
  }

  entry(columns: ReadonlySet<number>, roles: Code, partition: Code, ordinal: Code): Code {
    const values = this.rule.layout.columns.map((column, i) => (columns.has(i) ? this.column(column) : js`null`));
    const inline = Array.from({ length: INLINE_COLUMNS }, (_, i) => js`c${i}: ${values[i] ?? js`null`}`);
    const hasMore = [...columns].some((column) => column >= INLINE_COLUMNS);
    const more = hasMore ? js`[${listed(values.slice(INLINE_COLUMNS))}]` : js`null`;
    return js`{ seq, time, ordinal: ${ordinal}, id, roles: ${roles}, partition: ${partition}, consumed: false,
      ${listed(inline)}, more: ${more} }`;
  }

  private column(column: Column): Code {
    if (column.kind === 'is') return this.access.is(column.types) ? js`true` : js`false`;
    const variable = this.variables.get(column.name) ?? this.unit.variable();
    this.variables.set(column.name, variable);
    return js`(${variable} === undefined ? (${variable} = ${this.read(column)}) : ${variable})`;
  }

  private read(column: Exclude<Column, { kind: 'is' }>): Code {
    const { unit } = this;
    if (column.kind === 'lookup') return this.emitter.computed(column.expr);
    if (column.kind === 'latest') {
      const clause = this.rule.plan.latest[column.latest];
      return js`${unit.constant(this.latest)}.get(${column.latest}, ${this.key(clause.by, clause)})`;
    }
    const reader = this.access.reader(column.path, column.timing);
    if (typeof reader !== 'string') return js`${unit.constant(reader)}(data, id, time)`;
    const raw = unit.variable();
    // The path's number keeps rules that read other fields from sharing this code, which would slow the read.
    return js`(${raw} = data[${unit.constant(reader)}] /* ${column.path.id} */,
      Number.isFinite(${raw}) || typeof ${raw} === 'string' ? ${raw} : ${unit.constant(valueOfJson)}(${raw}))`;
  }

  private aggregateOfOne(index: number): Code {
    const { plan, layout, environment } = this.rule;
    const { alias } = plan.aggregates[index];
    const columns = new Set(plan.leaves.flatMap((leaf, i) => (leaf.alias === alias ? [...layout.byLeaf[i]] : [])));
    return js`${this.unit.constant(environment.fold(index))}([${this.entry(columns, js`null`, js`0`, js`0`)}])`;
  }
}

function rearming(rule: RuleEmitter, access: EventAccess, arrival: Arrival, target: IntakeTarget): Code {
  const until = rule.plan.once?.until;
  if (!until || !access.is(until.types)) return NOTHING;
  const { emitter, unit } = arrival;
  const holds = until.condition ? js`${emitter.truth(until.condition)} === true` : js`true`;
  return js`if (${holds}) ${unit.constant(target.once)}.rearm([${listed(until.key.map((expr) => emitter.value(expr)))}]);`;
}

function matching(rule: RuleEmitter, leaves: readonly number[], arrival: Arrival, target: IntakeTarget): Code {
  const { plan, layout } = rule;
  const { emitter, unit } = arrival;
  const none = unit.constant(target.roles);
  const filters = leaves.map((leaf) => {
    const extended = leaves.length === 1 ? unit.constant(target.roles.with(leaf)) : js`roles.with(${leaf})`;
    return js`if (${emitter.passes(orderedFilter(plan.leaves[leaf]))}) roles = ${extended};`;
  });
  // A refused event still takes its place in a counted window, and may close it.
  const takesRefused = plan.kind === 'aggregate' && target.ordinals !== null;
  const columns = new Set(leaves.flatMap((leaf) => [...layout.byLeaf[leaf]]));
  const steps = leaves.length === 1 && target.runner.stepsFor?.(target.roles.with(leaves[0]));
  const entry = arrival.entry(columns, js`roles`, js`partition`, js`ordinal`);
  return js`
    const partition = ${arrival.key(plan.partition, plan)};
    if (partition === null) ${unit.constant(target.counts)}.withoutPartition++;
    else {
      const ordinal = ${target.ordinals ? js`${unit.constant(target.ordinals)}.next(partition)` : js`0`};
      let roles = ${none};
      ${filters}
      if (${takesRefused ? js`true` : js`roles !== ${none}`}) {
        const entry = ${entry};
        ${steps ? steps.map((step) => js`${unit.constant(step)}(entry);`) : js`${unit.constant(target.runner)}.accept(entry);`}
      }
    }`;
}

function noting(rule: RuleEmitter, access: EventAccess, arrival: Arrival, target: IntakeTarget): Code[] {
  const { unit } = arrival;
  return rule.plan.latest.flatMap((clause, index) => {
    if (!access.is(clause.types)) return [];
    const entry = arrival.entry(rule.layout.byLatest[index], unit.constant(target.roles), js`0`, js`0`);
    return [js`${unit.constant(target.latest)}.set(${index}, ${arrival.key(clause.by, clause)}, ${entry});`];
  });
}

/** `(data, id, time, seq) => void`, for events that have the type of these leaves. */
export function emitIntake<Fn>(
  rule: RuleEmitter,
  access: EventAccess,
  leaves: readonly number[],
  target: IntakeTarget,
): Fn {
  const arrival = new Arrival(rule, access, target.latest);
  const body = js`
    ${rearming(rule, access, arrival, target)}
    ${leaves.length > 0 ? matching(rule, leaves, arrival, target) : NOTHING}
    ${noting(rule, access, arrival, target)}`;
  return arrival.unit.build(EVENT, body);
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
