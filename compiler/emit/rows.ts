// What a rule can read from a batch's columns, without taking each row as an event.
import type { Path } from '../../values/name.js';
import { contains, expressionsOf, visit } from '../analysis/walk.js';
import type { AggregatePlan, Expr } from '../plan.js';
import { Arrival, type EventAccess } from './arrival.js';
import { js } from './code.js';
import type { IntakeTarget } from './intake.js';
import type { RuleEmitter } from './rule-emitter.js';

/** -1 unless the path's value is one cell of a row. */
export function columnOf(path: Path, access: EventAccess): number {
  const reader = access.reader(path, 'arrival');
  return typeof reader === 'object' ? reader.column : -1;
}

/** -1 unless the expression's value depends on one cell of a row, and on nothing else. */
export function soleColumnOf(subject: Expr, access: EventAccess): number {
  const columns = new Set<number>();
  visit(subject, (expr) => {
    if (expr.op === 'read') columns.add(columnOf(expr.path, access));
    else if (['id', 'time', 'host', 'lookup', 'follow'].includes(expr.op) || (expr.op === 'is' && expr.types.defined))
      columns.add(-1);
  });
  return columns.size === 1 ? [...columns][0] : -1;
}

/** How an aggregate rule reads the rows of one kind. `EntryOf` is `(row, time, seq) => Entry`. */
export interface RowReaders<EntryOf extends (...args: never[]) => unknown> {
  /** The column that alone decides a row's partition and group, or -1. */
  readonly keyColumn: number;
  /** False with knowledge, which may change between two takings of rows. */
  readonly isFixed: boolean;
  /** -1 unless the expression is one cell. */
  columnOf(expr: Expr): number;
  readonly entryOf: EntryOf;
  /** An entry without an id, or null for a row without a partition, which it counts. */
  draftOf(...args: Parameters<EntryOf>): ReturnType<EntryOf> | null;
}

/** Null if the order in which rows are read matters, as it does to a host's function. */
export function emitRowReaders<EntryOf extends (...args: never[]) => unknown>(
  rule: RuleEmitter,
  plan: AggregatePlan,
  access: EventAccess,
  { counts, roles }: Pick<IntakeTarget, 'counts' | 'roles'>,
): RowReaders<EntryOf> | null {
  const { layout } = rule;
  const callsHost = expressionsOf(plan).some((root) => contains(root, ({ op }) => op === 'host' || op === 'lookup'));
  if (callsHost || layout.columns.some(({ kind }) => kind === 'latest')) return null;
  const emit = <Fn>(isDraft: boolean): Fn => {
    const arrival = new Arrival(rule, access, null);
    const { unit } = arrival;
    const id = isDraft ? js`null` : arrival.id();
    return unit.build(
      js`data, time, seq`,
      js`const id = null, partition = ${arrival.key(plan.partition, plan)};
      if (partition === null) return ${unit.constant(counts)}.withoutPartition++, null;
      return ${arrival.entry(layout.byLeaf[0], unit.constant(roles.with(0)), js`partition`, js`0`, id)};`,
    );
  };
  const keys = new Set([
    ...plan.partition.map((path) => columnOf(path, access)),
    ...plan.groups.map((group) => soleColumnOf(group, access)),
  ]);
  return {
    keyColumn: keys.size === 1 ? [...keys][0] : -1,
    isFixed: access.isFixed,
    columnOf: (expr) => (expr.op === 'read' ? columnOf(expr.path, access) : -1),
    entryOf: emit(false),
    draftOf: emit(true),
  };
}
