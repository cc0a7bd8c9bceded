// Code that reads an event as it arrives, from the variables `data`, `id`, `time` and `seq`.

import { interned } from '../../values/interned.js';
import { valueOfJson } from '../../values/json.js';
import type { Path } from '../../values/name.js';
import { signatureOfTypes, typeTestOf } from '../analysis/type-tests.js';
import type { EventRef, TypeSet } from '../plan.js';
import { type Code, js, listed, type Unit } from './code.js';
import { ExpressionEmitter, type Placed } from './expression.js';
import { type Column, INLINE_COLUMNS, latestColumn, pathColumn, type Timing } from './layout.js';
import type { RuleEmitter } from './rule-emitter.js';

/** A path whose value is the row's cell in this column, unless that is null or an object. */
export interface CellReader {
  readonly column: number;
  /** Reads it from the row `data`. */
  valueCode(unit: Unit): Code;
  /** For a cell that is no number. */
  readOther(row: never): unknown;
  /** Grows whenever a cell's value may have changed. */
  readonly version: number;
  /** The value as a key, or null if that takes more than a look at the dictionary. */
  keyIn(row: never): unknown;
}

/** How to read the events of one kind. */
export interface EventAccess {
  /** Whether `data` is a row of a batch. It then comes without an `id`, and makes one when asked. */
  readonly isRow: boolean;
  /** Whether it is a row that reads the same at any later time. */
  readonly isFixed: boolean;
  /** Of a defined type it tells only that the event may be one. */
  is(types: TypeSet): boolean;
  /** The name of a plain object's field, a row's cell, or `(data, id, time) => column`. */
  reader(path: Path, timing: Timing): string | CellReader | ((data: never, id: never, time: number) => unknown);
}

/** The value of a field of the plain object `data`, which is all there is to the path. */
export function fieldValue(unit: Unit, field: string, path: Path): Code {
  const raw = unit.variable();
  // Each rule's own copy of the name would be a cache miss.
  const name = interned(field);
  // The path's number keeps rules that read other fields from sharing this code, which would slow the read.
  return js`(${raw} = data[${unit.constant(name)}] /* ${path.id} */,
    Number.isFinite(${raw}) || typeof ${raw} === 'string' ? ${raw} : ${unit.constant(valueOfJson)}(${raw}))`;
}

/** Reads an arriving event, each column at most once. */
export class Arrival {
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
    const key = emitter.key(paths.map((path) => emitter.unlessList(this.column(pathColumn(path, 'arrival')), at)));
    const reader = paths.length === 1 && this.access.reader(paths[0], 'arrival');
    return typeof reader === 'object' ? js`(${this.unit.constant(reader)}.keyIn(data) ?? ${key})` : key;
  }

  entry(columns: ReadonlySet<number>, roles: Code, partition: Code, ordinal: Code, id: Code = this.id()): Code {
    const values = this.rule.layout.columns.map((column, i) => (columns.has(i) ? this.column(column) : js`null`));
    const inline = Array.from({ length: INLINE_COLUMNS }, (_, i) => js`c${i}: ${values[i] ?? js`null`}`);
    const hasMore = [...columns].some((column) => column >= INLINE_COLUMNS);
    const more = hasMore ? js`[${listed(values.slice(INLINE_COLUMNS))}]` : js`null`;
    return js`{ seq, time, ordinal: ${ordinal}, id: ${id}, roles: ${roles}, partition: ${partition}, consumed: false,
      ${listed(inline)}, more: ${more} }`;
  }

  id(): Code {
    return this.access.isRow ? js`data.id` : js`id`;
  }

  private column(column: Column): Code {
    if (column.kind !== 'is') return this.once(column.name, this.read(column));
    return this.access.is(column.types) ? (this.typeTest(column.types) ?? js`true`) : js`false`;
  }

  /** For types that this kind of event may have. Null if it always has one; else a definition decides. */
  typeTest(types: TypeSet): Code | null {
    const test = typeTestOf(types, (set) => this.access.is(set));
    if (typeof test === 'boolean') return test ? null : js`false`;
    return this.once(`type ${signatureOfTypes(types)}`, js`${this.emitter.truth(test)} === true`);
  }

  private once(name: string, value: Code): Code {
    const variable = this.variables.get(name) ?? this.unit.variable();
    this.variables.set(name, variable);
    return js`(${variable} === undefined ? (${variable} = ${value}) : ${variable})`;
  }

  private read(column: Exclude<Column, { kind: 'is' }>): Code {
    const { unit } = this;
    if (column.kind === 'lookup') return this.emitter.computed(column.expr);
    if (column.kind === 'latest') {
      const clause = this.rule.plan.latest[column.latest];
      return js`${unit.constant(this.latest)}.get(${column.latest}, ${this.key(clause.by, clause)})`;
    }
    const reader = this.access.reader(column.path, column.timing);
    if (typeof reader === 'function') return js`${unit.constant(reader)}(data, id, time)`;
    if (typeof reader === 'string') return fieldValue(unit, reader, column.path);
    return reader.valueCode(unit);
  }

  private aggregateOfOne(index: number): Code {
    const { plan, layout, environment } = this.rule;
    const { alias } = plan.aggregates[index];
    const columns = new Set(plan.leaves.flatMap((leaf, i) => (leaf.alias === alias ? [...layout.byLeaf[i]] : [])));
    return js`${this.unit.constant(environment.fold(index))}([${this.entry(columns, js`null`, js`0`, js`0`)}])`;
  }
}
