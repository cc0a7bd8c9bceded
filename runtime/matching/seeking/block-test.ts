// Tells whether a check may be true for any match of a block. No means no; yes may be wrong.

import {
  type BlockFilter,
  type BlockOperand,
  blockFilterOf,
  type Varying,
} from '../../../compiler/analysis/block-filters.js';
import { constantOf, visit } from '../../../compiler/analysis/walk.js';
import type { Counters } from '../../../compiler/emit/counters.js';
import type { Check, Expr, PatternPlan } from '../../../compiler/plan.js';
import type { Value } from '../../../values/value.js';
import type { RuleContext, Scope } from '../../state/runner.js';
import type { Range } from '../key-buffer.js';
import { InvertedIndex, indexOn, type Measure, ZoneMap } from './indexes.js';
import { absolute, computed, type Interval, mayCompare } from './interval.js';
import { aggregateInterval, EMPTY, type Zone, zoneOf } from './zone.js';

/** Matches that agree in the scope's slots, but for one. */
export interface Block {
  readonly scope: Scope;
  /** The events that this one slot may have. */
  readonly own: Range | null;
  /** The events that a collector has in any of the matches, and those that it has in all. */
  readonly all: Range | null;
  readonly core: Range | null;
  /** Asks for a quicker, weaker answer, from the summaries of the whole buffers. */
  readonly isRough: boolean;
}

type Read<Result> = (block: Block) => Result;

/** The most distinct values that are told apart for a threshold on `COUNT_DISTINCT`. */
const MOST_KEYS = 1024;

export class BlockTest {
  /** If the check is one lookup: the first position that it finds, going from one towards another. */
  readonly lookUp: ((own: Range, from: number, to: number, scope: Scope) => number) | null = null;
  private readonly test: Read<boolean>;
  private readonly outcomes: Counters;

  /** Null if the check has to be tried on each match. */
  static of(rule: RuleContext<PatternPlan>, check: Check, varying: Varying): BlockTest | null {
    const filter = blockFilterOf(check.expr, varying);
    return filter && new BlockTest(rule, check, varying, filter);
  }

  private constructor(
    private readonly rule: RuleContext<PatternPlan>,
    private readonly check: Check,
    private readonly varying: Varying,
    filter: BlockFilter,
  ) {
    this.outcomes = rule.code.emitter.environment.outcomes;
    if (filter.kind === 'lookup') this.lookUp = this.lookupOf(filter);
    this.test = this.lookUp ? finds(this.lookUp) : this.testOf(filter);
  }

  /** A check with an unbound slot is skipped. */
  appliesTo({ slots }: Scope): boolean {
    return this.check.slots.every((slot) => slot === this.varying.slot || slots[slot] !== null);
  }

  mayHold(block: Block): boolean {
    if (!this.appliesTo(block.scope) || this.test(block)) return true;
    // The summary of a run names a condition that was tried, and never true.
    this.outcomes.set(2 * this.check.part, 1);
    return false;
  }

  private testOf(filter: BlockFilter): Read<boolean> {
    switch (filter.kind) {
      case 'and':
      case 'or': {
        const tests = filter.operands.map((operand) => this.testOf(operand));
        const quantifier = filter.kind === 'and' ? 'every' : 'some';
        return (block) => tests[quantifier]((test) => test(block));
      }
      case 'lookup':
        return finds(this.lookupOf(filter));
      case 'trend': {
        const { fn, argument } = this.rule.plan.aggregates[filter.aggregate];
        const measure = this.measureOf(argument, 0);
        const coreOf: Read<Zone> = ({ core, isRough }) => zoneOver(isRough ? null : core, measure, false);
        return (block) => (fn !== 'RISING' || coreOf(block).mayRise) && (fn !== 'FALLING' || coreOf(block).mayFall);
      }
      case 'comparison': {
        const { operator } = filter;
        if (operator === '!=') return this.inequalityOf(filter.left, filter.right);
        const [left, right] = [this.intervalOf(filter.left), this.intervalOf(filter.right)];
        return (block) => mayCompare(operator, left(block), right(block));
      }
    }
  }

  private lookupOf({ own, probes }: Extract<BlockFilter, { kind: 'lookup' }>): NonNullable<BlockTest['lookUp']> {
    const measure = this.measureOf(own, 0);
    const readers = probes.map((probe) => this.fixedOf(probe));
    return ({ keyBuffer }, from, to, scope) =>
      indexOn(keyBuffer, measure, InvertedIndex).next(
        readers.map((read) => read(scope)),
        from,
        to,
      );
  }

  private inequalityOf(...sides: BlockOperand[]): Read<boolean> {
    const [left, right] = sides.map((side) => ('expr' in side ? this.zoneOf(side, 1) : null));
    if (!left || !right) return () => true;
    return (block) => {
      const [ones, others] = [left(block).keys, right(block).keys];
      if (ones?.size === 0 || others?.size === 0) return false;
      return !ones || !others || [...ones][0] !== [...others][0];
    };
  }

  private intervalOf(operand: BlockOperand): Read<Interval> {
    switch (operand.kind) {
      case 'own':
      case 'fixed': {
        const zone = this.zoneOf(operand, 0);
        return (block) => zone(block).interval;
      }
      case 'abs': {
        const inner = this.intervalOf(operand.operand);
        return (block) => absolute(inner(block));
      }
      case 'arithmetic': {
        const [left, right] = [this.intervalOf(operand.left), this.intervalOf(operand.right)];
        return (block) => computed(operand.operator, left(block), right(block));
      }
      case 'aggregate': {
        const { fn, argument } = this.rule.plan.aggregates[operand.aggregate];
        const measure = this.measureOf(argument, fn === 'COUNT_DISTINCT' ? this.largestThreshold() : 0);
        return ({ all, core, isRough }) => {
          const zone = zoneOver(all, measure, isRough);
          const sure = core === all && !isRough ? zone : zoneOver(isRough ? null : core, measure, false);
          return aggregateInterval(fn, zone, sure, measure.mostKeys);
        };
      }
    }
  }

  private zoneOf({ kind, expr }: Extract<BlockOperand, { expr: Expr }>, mostKeys: number): Read<Zone> {
    if (kind === 'own') {
      const measure = this.measureOf(expr, mostKeys);
      return ({ own, isRough }) => zoneOver(own, measure, isRough);
    }
    const read = this.fixedOf(expr);
    return ({ scope }) => zoneOf(read(scope), mostKeys);
  }

  private fixedOf(expr: Expr): (scope: Scope) => Value {
    return this.rule.code.emitter.operandOf(expr);
  }

  private measureOf(expr: Expr, mostKeys: number): Measure {
    const { plan, code } = this.rule;
    const { slot } = this.varying;
    const seesConsumed = plan.gaps.some((gap) => gap.kind === 'not' && slot !== null && gap.slots.includes(slot));
    return { read: code.valueOf(expr), mostKeys, seesConsumed };
  }

  private largestThreshold(): number {
    let largest = 1;
    visit(this.check.expr, (node) => {
      const value = constantOf(node);
      if (typeof value === 'number' && value <= MOST_KEYS) largest = Math.max(largest, Math.ceil(value));
    });
    return largest;
  }
}

function finds(lookUp: NonNullable<BlockTest['lookUp']>): Read<boolean> {
  return ({ own, scope }) => own !== null && lookUp(own, own.start, own.end, scope) < own.end;
}

function zoneOver(range: Range | null, measure: Measure, isRough: boolean): Zone {
  if (range === null) return EMPTY;
  const zones = indexOn(range.keyBuffer, measure, ZoneMap);
  return isRough ? zones.whole() : zones.over(range.start, range.end);
}
