import type { Aggregate, AggregateFunction } from '../../compiler/plan.js';
import type { Value } from '../../values/value.js';
import type { Entry } from '../engine/entry.js';
import type { RuleCode } from '../engine/runner.js';
import { distinctCount, percentile } from './bags.js';
import { type Beats, count, deviation, edge, extreme, sum, trend } from './monoids.js';
import { Operands } from './operands.js';
import type { Reducer } from './reducer.js';
import { MonoidReducer } from './two-stacks.js';

const greater: Beats = (a, b) => a > b;
const less: Beats = (a, b) => a < b;

const REDUCERS: Readonly<Record<AggregateFunction, (operands: Operands) => Reducer>> = {
  COUNT: (operands) => new MonoidReducer(count(operands)),
  SUM: (operands) => new MonoidReducer(sum(operands, 'total')),
  AVG: (operands) => new MonoidReducer(sum(operands, 'mean')),
  STDDEV: (operands) => new MonoidReducer(deviation(operands)),
  MIN: (operands) => new MonoidReducer(extreme(operands, less)),
  MAX: (operands) => new MonoidReducer(extreme(operands, greater)),
  MIN_BY: (operands) => new MonoidReducer(extreme(operands, less)),
  MAX_BY: (operands) => new MonoidReducer(extreme(operands, greater)),
  FIRST: (operands) => new MonoidReducer(edge(operands, 'first')),
  LAST: (operands) => new MonoidReducer(edge(operands, 'last')),
  RISING: (operands) => new MonoidReducer(trend(operands, greater)),
  FALLING: (operands) => new MonoidReducer(trend(operands, less)),
  COUNT_DISTINCT: distinctCount,
  PERCENTILE: percentile,
};

export function reducerOf(operands: Operands): Reducer {
  return REDUCERS[operands.aggregate.fn](operands);
}

/** The aggregate over the events that an alias binds in a match. */
export function aggregateOver(aggregate: Aggregate, code: RuleCode): (entries: readonly Entry[]) => Value {
  const reducer = reducerOf(new Operands(aggregate, code));
  return (entries) => {
    let summary: unknown = null;
    for (const entry of entries) summary = reducer.add(summary, entry);
    const series = reducer.newSeries(false);
    series.push(summary);
    return series.result();
  };
}
