import type { EventRef, Expr } from '../plan.js';

/** A copy of the expression that reads other events. Aggregates keep their own. */
export function mapEvents(expr: Expr, map: (event: EventRef) => EventRef): Expr {
  const inner = (child: Expr): Expr => mapEvents(child, map);
  if ('event' in expr) return { ...expr, event: map(expr.event) };
  if ('args' in expr) return { ...expr, args: expr.args.map(inner) };
  switch (expr.op) {
    case 'negate':
    case 'not':
      return { ...expr, operand: inner(expr.operand) };
    case 'and':
    case 'or':
      return { ...expr, operands: expr.operands.map(inner) };
    case 'binary':
      return { ...expr, left: inner(expr.left), right: inner(expr.right) };
    case 'in':
      return { ...expr, operand: inner(expr.operand), members: expr.members.map(inner) };
    default:
      return expr;
  }
}

/** The expression about one event, with what `LATEST` joined to it. */
export function readingSelf(expr: Expr): Expr {
  return mapEvents(expr, ({ latest }) => ({ of: 'self', latest }));
}

/** Equal for parts of a Plan that differ only in where they were written. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (key, member) => (key === 'span' ? undefined : member));
}
