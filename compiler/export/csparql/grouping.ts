import type { Aggregate, Check, Expr, RulePlan } from '../../plan.js';
import type { EventPattern } from './event.js';
import { type ExpressionWriter, isVariable, parenthesised } from './expressions.js';
import { block } from './layout.js';
import { Refusal } from './refusal.js';
import { NULL, type Symbols } from './symbols.js';

const NULL_OVER_NOTHING = ['AVG', 'MIN', 'MAX'];

/** A subquery with `GROUP BY`, which computes a rule's aggregates over the events of one slot. */
export class Grouping {
  /** They follow the member's own patterns. */
  readonly bindings: string[] = [];
  private readonly calls: readonly string[];

  /** `writer` reads the member. With `isOptional`, a group may have a row without one. */
  constructor(
    private readonly rule: RulePlan,
    private readonly member: EventPattern,
    private readonly writer: ExpressionWriter,
    private readonly symbols: Symbols,
    private readonly isOptional: boolean,
  ) {
    this.calls = rule.aggregates.map((aggregate, index) => this.call(aggregate, index));
  }

  /** The aggregate as `HAVING` writes it. */
  callOf(aggregate: number): string {
    return this.calls[aggregate];
  }

  /** The aggregate as it is known outside the subquery. */
  variableOf(aggregate: number): string {
    return this.symbols.variable(`aggregate ${aggregate}`, this.rule.aggregates[aggregate].fn.toLowerCase());
  }

  /** A variable with the value of an expression about the member. */
  bind(expr: Expr, key: string, isRequired: boolean): string {
    const text = this.writer.write(expr, isRequired);
    if (isVariable(text)) return text;
    const variable = this.symbols.variable(key, key);
    this.bindings.push(`BIND (${text} AS ${variable})`);
    if (isRequired) this.bindings.push(`FILTER (BOUND(${variable}))`);
    return variable;
  }

  subquery(body: readonly string[], keys: readonly string[], having: readonly string[]): string[] {
    const columns = this.calls.map((call, index) => `(${call} AS ${this.variableOf(index)})`);
    return block('', [
      `SELECT ${[...keys, ...columns].join(' ')}`,
      ...block('WHERE ', body),
      ...(keys.length > 0 ? [`GROUP BY ${keys.join(' ')}`] : []),
      ...(having.length > 0
        ? [`HAVING ${parenthesised(having.length > 1 ? `(${having.join(' && ')})` : having[0])}`]
        : []),
    ]);
  }

  /** Rules skip nulls, whereas one unbound value spoils most of SPARQL's aggregates. */
  private call({ fn, argument, span }: Aggregate, index: number): string {
    if (fn === 'COUNT' && argument.op === 'constant' && argument.value === true) return `COUNT(${this.member.node})`;
    const x = this.bind(argument, `value${index + 1}`, !this.isOptional && needsArgument(this.rule));
    const isBound = !this.isOptional && this.member.isSurelyBound(x);
    const [sum, count] = [`SUM(COALESCE(${x}, 0))`, `COUNT(${x})`];
    switch (fn) {
      case 'COUNT':
        return `SUM(IF(BOUND(${x}) && !sameTerm(${x}, false), 1, 0))`;
      case 'COUNT_DISTINCT':
        return `COUNT(DISTINCT ${x})`;
      case 'SUM':
        return isBound ? `SUM(${x})` : sum;
      case 'AVG':
        return isBound ? `AVG(${x})` : `(${sum} / ${count})`;
      case 'MIN':
      case 'MAX': {
        const extreme = `${fn}(COALESCE(${x}, ${fn === 'MIN' ? '1e308' : '-1e308'}))`;
        return isBound ? `${fn}(${x})` : `IF(${count} > 0, ${extreme}, ${NULL})`;
      }
      default:
        throw new Refusal(`SPARQL has no aggregate like ${fn}`, span);
    }
  }
}

/** Events without the value can be left out if all aggregates read it, and a group without any cannot fire. */
function needsArgument({ aggregates, checks }: RulePlan): boolean {
  const pathOf = ({ argument }: Aggregate): number | null => (argument.op === 'read' ? argument.path.id : null);
  const failsOnNothing = ({ expr }: Check): boolean =>
    expr.op === 'binary' &&
    [expr.left, expr.right].some(
      (side) => side.op === 'aggregate' && NULL_OVER_NOTHING.includes(aggregates[side.aggregate].fn),
    );
  return (
    checks.some(failsOnNothing) &&
    aggregates.every((each) => pathOf(each) !== null && pathOf(each) === pathOf(aggregates[0]))
  );
}
