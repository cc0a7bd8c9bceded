// Expressions as JavaScript: a fast path for two numbers, which falls to the operators in values/.

import type { Span } from '../../grammar/syntax.js';
import { ConstantTable } from '../../values/constant-table.js';
import { BUILTINS, GIVING_LISTS, TAKING_LISTS } from '../../values/functions.js';
import { joinKeys, keyOf } from '../../values/key.js';
import { concatenated, hashedAmong, listOf, objectOf, valueAt } from '../../values/lists.js';
import type { Name, Step } from '../../values/name.js';
import * as operators from '../../values/operators.js';
import { type Scalar, Time, type Value } from '../../values/value.js';
import { isLoweredPrevious } from '../analysis/previous.js';
import { isTableColumn } from '../analysis/variables.js';
import { constantOf, isTimeCall, isTyped } from '../analysis/walk.js';
import type { Check, Expr, TableColumn } from '../plan.js';
import { allOf, type Code, joined, js, listed, type Unit } from './code.js';
import type { Counters } from './counters.js';

/** What a rule's expressions need of the engine that runs them. */
export interface Environment {
  report(span: Span): operators.Report;
  lookup(key: Name, span: Span): (...args: Value[]) => Value;
  follower(steps: readonly Step[], takesAll: boolean): (...args: Value[]) => Value;
  hostFunction(name: string, span: Span): (...args: Value[]) => Value;
  /** `() => List` for a whole column, and `(key) => Value` for one row's. */
  table(column: TableColumn, span: Span): (...args: Value[]) => Value;
  /** Two flags for each part of the condition: it was tried, and it was true. Then one for each leaf: an event met its definition. */
  readonly outcomes: Counters;
}

/** Code for the expressions that read events, or null for one that is to be computed from its operands. */
export type EventReader = (expr: Expr) => Code | null;

/** A part of the rule at which a mix of kinds is reported. */
export type Placed = { readonly span: Span };

type Binary = Extract<Expr, { op: 'binary' }>;

const ARITHMETIC = {
  '+': [js`+`, operators.add],
  '-': [js`-`, operators.subtract],
  '*': [js`*`, operators.multiply],
  '/': [js`/`, operators.divide],
  '%': [js`%`, operators.remainder],
} as const;

export const ORDERINGS = { '<': js`<`, '<=': js`<=`, '>': js`>`, '>=': js`>=` } as const;

/** From this many constants on, `IN` hashes. */
const HASHED_MEMBERS = 4;

function equalityFor(left: Expr, right: Expr): typeof operators.equal {
  const isSpellable = (side: Expr): boolean => ['number', 'bigint', 'boolean'].includes(typeof constantOf(side));
  if (isSpellable(left) || isSpellable(right)) return operators.equalLoosely;
  return isTimeCall(left) || isTimeCall(right) ? operators.equalAsTimes : operators.equal;
}

function isLogical(expr: Expr): boolean {
  if (expr.op === 'binary') return expr.operator !== 'join' && !(expr.operator in ARITHMETIC);
  return ['not', 'and', 'or', 'in', 'is', 'quantified'].includes(expr.op);
}

function isAlwaysSingle(expr: Expr): boolean {
  if (expr.op === 'builtin')
    return isLoweredPrevious(expr) ? isAlwaysSingle(expr.args[1]) : !GIVING_LISTS.has(expr.name);
  return isLogical(expr) || ['constant', 'iri', 'bigint', 'id', 'time', 'negate', 'binary'].includes(expr.op);
}

export class ExpressionEmitter {
  private variables = new Map<string, Code>();
  private outcomes: Code | null = null;

  constructor(
    private readonly unit: Unit,
    private readonly environment: Environment,
    private readonly reader: EventReader,
  ) {}

  /** True if all hold. It notes each part's outcome, from which a summary tells where a rule stopped. */
  passes(checks: readonly Check[]): Code {
    return allOf(
      checks.map(
        ({ part, expr }) =>
          js`(${this.note(2 * part)}, ${this.truth(expr)} === true && (${this.note(2 * part + 1)}, true))`,
      ),
    );
  }

  note(outcome: number): Code {
    const { array, start } = this.environment.outcomes;
    this.outcomes ??= js`${this.unit.constant(array)}[${this.unit.constant(start)}`;
    return js`${this.outcomes} + ${outcome}] = 1`;
  }

  /** The values as one key, or null. With none it is 0. */
  key(values: readonly Code[]): Code {
    return this.joinedKeys(values.map((value) => js`${this.unit.constant(keyOf)}(${value})`));
  }

  /** Likewise, after a key that is made already. A search makes several, so a whole number is spared the call. */
  searchKey(values: readonly Code[], start: Code | null): Code {
    const keys = values.map((value) => {
      const found = this.unit.variable();
      return js`(Number.isSafeInteger(${found} = ${value}) ? ${found} : ${this.key([found])})`;
    });
    return this.joinedKeys(start ? [start, ...keys] : keys);
  }

  private joinedKeys([first = js`0`, ...rest]: readonly Code[]): Code {
    return rest.reduce((head, key) => js`${this.unit.constant(joinKeys)}(${head}, ${key})`, first);
  }

  /** True, false or null. */
  truth(expr: Expr): Code {
    return isLogical(expr) ? this.value(expr) : this.call(operators.truth, expr, this.value(expr));
  }

  value(expr: Expr): Code {
    return this.reader(expr) ?? this.computed(expr);
  }

  /** For a use that takes one value and does not itself see to lists and objects. */
  single(expr: Expr): Code {
    const value = this.value(expr);
    return isAlwaysSingle(expr) ? value : this.unlessList(value, expr);
  }

  unlessList(value: Code, at: Placed): Code {
    const found = this.unit.variable();
    return js`(typeof (${found} = ${value}) === 'object' ? ${this.call(operators.single, at, found)} : ${found})`;
  }

  /** A function that takes a value for the variable and computes `body`. */
  withVariable(name: string, body: () => Code): Code {
    const outer = this.variables;
    const variable = this.unit.variable();
    this.variables = new Map(outer).set(name, variable);
    const code = js`((value) => (${variable} = value, ${body()}))`;
    this.variables = outer;
    return code;
  }

  computed(expr: Expr): Code {
    const { unit, environment } = this;
    const applied = (fn: unknown, args: readonly Expr[]): Code =>
      js`${unit.constant(fn)}(${listed(args.map((arg) => this.single(arg)))})`;
    const whole = (args: readonly Expr[]): Code => listed(args.map((arg) => this.value(arg)));
    switch (expr.op) {
      case 'constant':
      case 'iri':
      case 'bigint':
        return unit.constant(constantOf(expr));
      case 'negate':
        return this.call(operators.negate, expr, this.value(expr.operand));
      case 'not':
        return this.negated(this.truth(expr.operand));
      case 'and':
      case 'or':
        return this.connected(
          expr.operands.map((operand) => this.truth(operand)),
          expr.op === 'or',
        );
      case 'binary':
        return this.binary(expr);
      case 'in':
        return this.membership(expr);
      case 'builtin': {
        if (isTyped(expr)) return this.value(expr.args[0]);
        if (expr.name !== 'IF') {
          const fn = BUILTINS.get(expr.name)?.create(environment.report(expr.span));
          return TAKING_LISTS.has(expr.name) ? js`${unit.constant(fn)}(${whole(expr.args)})` : applied(fn, expr.args);
        }
        // Only the chosen branch runs, so that IF can guard against a mix of kinds.
        const [condition, then, otherwise] = expr.args;
        const chosen = isLoweredPrevious(expr) ? this.value(then) : this.single(then);
        return js`(${this.truth(condition)} === true ? ${chosen} : ${this.single(otherwise)})`;
      }
      case 'host':
        return js`${unit.constant(environment.hostFunction(expr.name, expr.span))}(${whole(expr.args)})`;
      case 'index':
        return js`${unit.constant(valueAt(environment.report(expr.span)))}(${whole(expr.args)})`;
      case 'list': {
        const constants = expr.args.map(constantOf);
        if (constants.every((constant) => constant !== undefined)) return unit.constant(concatenated(...constants));
        return js`${unit.constant(concatenated)}(${whole(expr.args)})`;
      }
      case 'follow':
        return js`${unit.constant(environment.follower(expr.steps, expr.takesAll === true))}(${whole(expr.args)})`;
      case 'object':
        return js`${unit.constant(objectOf)}(${unit.constant(expr.keys)}, [${whole(expr.args)}])`;
      case 'quantified': {
        const test = this.withVariable(expr.variable, () => js`${this.truth(expr.args[1])} === true`);
        return js`${unit.constant(listOf)}(${this.value(expr.args[0])}).${expr.quantifier === 'SOME' ? js`some` : js`every`}(${test})`;
      }
      case 'variable':
        return this.variables.get(expr.name) as Code;
      case 'lookup':
        return applied(
          expr.table ? environment.table(expr.table, expr.span) : environment.lookup(expr.key, expr.span),
          expr.args,
        );
      default:
        throw new Error(`Nothing reads "${expr.op}" here`);
    }
  }

  time(ms: Code): Code {
    return js`new ${this.unit.constant(Time)}(${ms})`;
  }

  private call(operator: unknown, at: Placed, ...args: Code[]): Code {
    return js`${this.unit.constant(operator)}(${listed(args)}, ${this.unit.constant(this.environment.report(at.span))})`;
  }

  private negated(truth: Code): Code {
    const result = this.unit.variable();
    return js`((${result} = ${truth}) === null ? null : !${result})`;
  }

  /** Three-valued `OR` or `AND`, which stops at the first operand that decides it. */
  private connected(truths: readonly Code[], isOr: boolean): Code {
    const [decisive, otherwise] = isOr ? [js`true`, js`false`] : [js`false`, js`true`];
    const result = this.unit.variable();
    const operand = this.unit.variable();
    const decides = truths.map(
      (truth) => js`((${operand} = ${truth}) === null ? (${result} = null, false) : ${operand} === ${decisive})`,
    );
    return js`(${result} = ${otherwise}, ${joined(decides, js` || `)} ? ${decisive} : ${result})`;
  }

  private binary(expr: Binary): Code {
    const { operator } = expr;
    if (operator === 'join') return this.call(operators.join, expr, this.value(expr.left), this.value(expr.right));
    const a = this.unit.variable();
    const b = this.unit.variable();
    // Two events' times compare and subtract as their milliseconds do.
    const areTimes = expr.left.op === 'time' && expr.right.op === 'time' && (operator === '-' || isLogical(expr));
    const operand = (side: Expr): Code => (areTimes ? js`(${this.value(side)})?.ms ?? null` : this.value(side));
    const either = (fast: Code, slow: Code): Code =>
      js`(${a} = ${operand(expr.left)}, ${b} = ${operand(expr.right)},
        typeof ${a} === 'number' && typeof ${b} === 'number' ? ${fast} : ${slow})`;
    switch (operator) {
      case '=':
      case '!=': {
        const equal = either(js`${a} === ${b}`, this.call(equalityFor(expr.left, expr.right), expr, a, b));
        return operator === '=' ? equal : this.negated(equal);
      }
      case '<':
      case '<=':
      case '>':
      case '>=': {
        const sign = ORDERINGS[operator];
        const compared = this.call(operators.compare, expr, a, b);
        return either(js`${a} ${sign} ${b}`, js`(${a} = ${compared}) === null ? null : ${a} ${sign} 0`);
      }
      default: {
        const [sign, slow] = ARITHMETIC[operator];
        return either(js`(Number.isFinite(${a} = ${a} ${sign} ${b}) ? ${a} : null)`, this.call(slow, expr, a, b));
      }
    }
  }

  private membership(expr: Extract<Expr, { op: 'in' }>): Code {
    const { unit } = this;
    const x = unit.variable();
    const operand = this.value(expr.operand);
    const constants = expr.members.map(constantOf);
    if (constants.length < HASHED_MEMBERS || constants.includes(undefined) || isTimeCall(expr.operand)) {
      const tests = expr.members.map((member) => {
        const equality = equalityFor(expr.operand, member);
        const isHashed = isTableColumn(member) && equality === operators.equal;
        return this.call(
          isHashed ? hashedAmong() : operators.isAmong,
          expr,
          x,
          this.value(member),
          unit.constant(equality),
        );
      });
      return js`(${x} = ${operand}, ${this.connected(tests, true)})`;
    }
    const report = this.environment.report(expr.span);
    return js`${unit.constant(hashedMembership(constants as (Scalar | null)[], report))}(${operand})`;
  }
}

function hashedMembership(constants: readonly (Scalar | null)[], report: operators.Report): (x: Value) => Value {
  const table = new ConstantTable<true>();
  for (const constant of constants) if (constant !== null) table.add(constant, true);
  return (value) => {
    const x = operators.single(value, report);
    return x === null ? null : table.find(x) !== undefined;
  };
}
