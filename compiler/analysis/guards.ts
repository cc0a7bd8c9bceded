// The check of a leaf's filter that dispatch can decide for many rules at once.
import type { Scalar } from '../../values/value.js';
import type { Check, Expr, Leaf } from '../plan.js';
import { constantOf, contains, isTimeCall } from './walk.js';

export type Ordering = '<' | '<=' | '>' | '>=';

export const MIRRORED: Readonly<Record<Ordering, Ordering>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

/** What `subject`, an expression about the event, must be for `check` to hold. */
export type Guard = { readonly check: Check; readonly subject: Expr } & (
  | { readonly kind: 'among'; readonly constants: readonly Scalar[] }
  | { readonly kind: 'threshold'; readonly operator: Ordering; readonly threshold: number }
  | { readonly kind: 'true' }
);

/** The most selective kind comes first. */
const PREFERENCE: readonly Guard['kind'][] = ['among', 'threshold', 'true'];

/** Whether an expression reads something that only its own rule has. */
export function readsRuleState(expr: Expr): boolean {
  return contains(expr, (node) => node.op === 'aggregate' || ('event' in node && node.event.latest !== null));
}

function among(check: Check, subject: Expr, members: readonly Expr[]): Guard | null {
  const constants = members.map(constantOf).filter((constant) => constant !== null);
  const isHashable = constants.every((constant) => constant !== undefined) && !isTimeCall(subject);
  return isHashable ? { kind: 'among', check, subject, constants } : null;
}

function threshold(check: Check, subject: Expr, operator: Ordering, bound: Expr): Guard | null {
  const value = constantOf(bound);
  return typeof value === 'number' ? { kind: 'threshold', check, subject, operator, threshold: value } : null;
}

function indexable(check: Check): Guard | null {
  const { expr } = check;
  if (expr.op === 'in') return among(check, expr.operand, expr.members);
  if (expr.op !== 'binary') return null;
  const { left, right } = expr;
  if (expr.operator === '=') return among(check, left, [right]) ?? among(check, right, [left]);
  if (!(expr.operator in MIRRORED)) return null;
  const operator = expr.operator as Ordering;
  return threshold(check, left, operator, right) ?? threshold(check, right, MIRRORED[operator], left);
}

export function guardOf(leaf: Leaf): Guard | null {
  const guards = leaf.filter
    .filter((check) => !readsRuleState(check.expr))
    .map((check): Guard => indexable(check) ?? { kind: 'true', check, subject: check.expr });
  return guards.sort((a, b) => PREFERENCE.indexOf(a.kind) - PREFERENCE.indexOf(b.kind))[0] ?? null;
}

/** The filter in the order in which it runs: the guard first, since dispatch may have tried it already. */
export function orderedFilter(leaf: Leaf): readonly Check[] {
  const first = guardOf(leaf)?.check;
  return first ? [first, ...leaf.filter.filter((check) => check !== first)] : leaf.filter;
}
