// Finds checks that cannot all be true. It is sure of what it finds, and passes over what it does not understand.
import type { BinaryOperator } from '../../grammar/syntax.js';
import { compare, equalLoosely } from '../../values/operators.js';
import { spelledBoolean, spelledNumber } from '../../values/text.js';
import type { Check, Expr } from '../plan.js';
import { fingerprint } from './rewrite.js';

type Constant = number | string | boolean;

/** The least and the greatest value that an expression can have, where the rule's shape settles that. */
export type RangeOf = (expr: Expr) => readonly [number, number] | null;

/** Says that the subject stands in the relation to one of the constants. */
interface Constraint {
  readonly check: Check;
  /** With two expressions, it is the sign of their difference. */
  readonly subject: readonly Expr[];
  readonly operator: Comparison;
  readonly constants: readonly Constant[];
}

const MIRRORED = { '=': '=', '!=': '!=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
type Comparison = keyof typeof MIRRORED;

/** Longer lists of constants are not looked into, as the search takes their square. */
const MAX_CONSTANTS = 200;

/** Some of the checks that no events can meet together; empty if none are found. */
export function contradictionIn(checks: readonly Check[], rangeOf: RangeOf): Check[] {
  const hopeless = checks.find(({ expr }) => isNeverTrue(expr));
  if (hopeless) return [hopeless];
  const bySubject = new Map<string, Constraint[]>();
  const constraints = checks.flatMap((check) => constraintsOf(check.expr, check));
  for (const constraint of constraints) {
    const identity = constraint.subject.map(identify).join();
    const group = bySubject.get(identity) ?? [];
    bySubject.set(identity, group);
    group.push(constraint);
  }
  for (const group of bySubject.values()) {
    const [{ subject }] = group;
    const range = subject.length === 1 ? rangeOf(subject[0]) : null;
    if (isSatisfiable(group, range)) continue;
    const culprits = group.reduce((kept, constraint) => {
      const others = kept.filter((other) => other !== constraint);
      return isSatisfiable(others, range) ? kept : others;
    }, group);
    return culprits.map(({ check }) => check);
  }
  return [];
}

/** Most subjects are plain reads, which need no full fingerprint. */
function identify(expr: Expr): string {
  if (expr.op !== 'read' || expr.event.of !== 'slot') return fingerprint(expr);
  return `${expr.event.slot} ${expr.event.latest} ${expr.path.id}`;
}

function isNeverTrue(expr: Expr): boolean {
  switch (expr.op) {
    case 'constant':
      return expr.value !== true;
    case 'not':
      return expr.operand.op === 'constant' && expr.operand.value !== false;
    case 'and':
      return expr.operands.some(isNeverTrue);
    case 'or':
      return expr.operands.every(isNeverTrue);
    case 'binary': {
      const { operator, left, right } = expr;
      if (!isComparison(operator)) return true;
      const [first, second] = [constantOf(left), constantOf(right)];
      if (first !== null && second !== null) return !holds(first, operator, second);
      return !holds(0, operator, 0) && left.op === right.op && identify(left) === identify(right);
    }
    default:
      return ['iri', 'bigint', 'id', 'time', 'negate'].includes(expr.op);
  }
}

function constraintsOf(expr: Expr, check: Check): Constraint[] {
  if (expr.op === 'and') return expr.operands.flatMap((operand) => constraintsOf(operand, check));
  if (expr.op === 'in') return against(expr.operand, '=', expr.members, check);
  if (expr.op !== 'binary' || !isComparison(expr.operator)) return [];
  const { left, operator, right } = expr;
  if (right.op === 'constant') return against(left, operator, [right], check);
  if (left.op === 'constant') return against(right, MIRRORED[operator], [left], check);
  // "1" and "1.0" are unequal though neither is less, so `!=` says nothing of the sign.
  if (operator === '!=') return [];
  return [
    { check, subject: [left, right], operator, constants: [0] },
    { check, subject: [right, left], operator: MIRRORED[operator], constants: [0] },
  ];
}

function against(subject: Expr, operator: Comparison, others: readonly Expr[], check: Check): Constraint[] {
  const constants = others.map(constantOf);
  const isOrdered = operator !== '=' && operator !== '!=';
  const isUnderstood = (value: Constant | null): value is Constant =>
    typeof value === 'string' ? !isOrdered && (spelledNumber(value) ?? spelledBoolean(value)) === null : value !== null;
  return constants.every(isUnderstood) ? [{ check, subject: [subject], operator, constants }] : [];
}

/** Tries one value from each stretch in which the constraints' answers cannot change. */
function isSatisfiable(constraints: readonly Constraint[], range: readonly [number, number] | null): boolean {
  const constants = [...constraints.flatMap((constraint) => constraint.constants), ...(range ?? [])];
  if (constants.length > MAX_CONSTANTS) return true;
  const numbers = constants.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  const between = numbers.slice(1).map((value, i) => value / 2 + numbers[i] / 2);
  return [-Infinity, Infinity, ...constants, ...between].some(
    (value) =>
      (!range || (holds(value, '>=', range[0]) && holds(value, '<=', range[1]))) &&
      constraints.every(({ operator, constants }) => constants.some((constant) => holds(value, operator, constant))),
  );
}

function holds(left: Constant, operator: Comparison, right: Constant): boolean {
  if (operator === '=' || operator === '!=') return equalLoosely(left, right, ignore) === (operator === '=');
  const order = compare(left, right, ignore);
  if (order === null) return false;
  return order === 0 ? operator.endsWith('=') : operator.startsWith(order < 0 ? '<' : '>');
}

function ignore(): null {
  return null;
}

function isComparison(operator: BinaryOperator | 'join'): operator is Comparison {
  return operator in MIRRORED;
}

function constantOf(expr: Expr): Constant | null {
  return expr.op === 'constant' ? expr.value : null;
}
