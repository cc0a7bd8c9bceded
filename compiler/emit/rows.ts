// What a rule can read from a batch's columns, without taking each row as an event.
import type { Path } from '../../values/name.js';
import { contains, expressionsOf, visit } from '../analysis/walk.js';
import type { AggregatePlan, Expr } from '../plan.js';
import { Arrival, type CellReader, type EventAccess } from './arrival.js';
import { js } from './code.js';
import type { IntakeTarget } from './intake.js';
import type { RuleEmitter } from './rule-emitter.js';

/** Null unless the path's value is one cell of a row. */
export function cellsOf(path: Path, access: EventAccess): CellReader | null {
  const reader = access.reader(path, 'arrival');
  return typeof reader === 'object' ? reader : null;
}

/** Null unless the expression's value depends on one cell of a row, and on nothing else. */
export function soleCellsOf(subject: Expr, access: EventAccess): CellReader | null {
  const all: (CellReader | null)[] = [];
  visit(subject, (expr) => {
    if (expr.op === 'read') all.push(cellsOf(expr.path, access));
    else if (['id', 'time', 'host', 'lookup', 'follow'].includes(expr.op) || (expr.op === 'is' && expr.types.defined))
      all.push(null);
  });
  return new Set(all.map(columnOf)).size === 1 ? all[0] : null;
}

function columnOf(cells: CellReader | null): number {
  return cells?.column ?? -1;
}

/** How an aggregate rule reads the rows of one kind. `EntryOf` is `(row, time, seq) => Entry`. */
export interface RowReaders<EntryOf extends (...args: never[]) => unknown> {
  /** The column that alone decides a row's partition and group, or -1. */
  readonly keyColumn: number;
  /** Whether the row makes the same entry at any later time. It may not if the knowledge has a say in it. */
  isFixed(row: { readonly isNode: boolean }): boolean;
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
    ...plan.partition.map((path) => columnOf(cellsOf(path, access))),
    ...plan.groups.map((group) => columnOf(soleCellsOf(group, access))),
  ]);
  const isOwnPath = (path: Path): boolean => path.steps.length === 1 && cellsOf(path, access) !== null;
  const isOwn =
    plan.partition.every(isOwnPath) &&
    layout.columns.every((column) => column.kind === 'path' && (column.timing === 'trigger' || isOwnPath(column.path)));
  return {
    keyColumn: keys.size === 1 ? [...keys][0] : -1,
    isFixed: ({ isNode }) => access.isFixed || (isOwn && !isNode),
    columnOf: (expr) => (expr.op === 'read' ? columnOf(cellsOf(expr.path, access)) : -1),
    entryOf: emit(false),
    draftOf: emit(true),
  };
}
