// The summaries are saved as they are, so their fields are part of the snapshot format.
import { finiteOrNull, type Numeric } from '../../values/number.js';
import type { Scalar } from '../../values/value.js';
import type { Monoid } from './monoid-table.js';
import { areSameKind, magnitudeOf, type Operands, type Ordered, type Read } from './operands.js';

export function count(operands: Operands): Monoid<number> {
  const read = operands.scalars();
  return {
    lift: (entry) => ((read(entry) ?? false) === false ? null : 1),
    combine: (earlier, later) => earlier + later,
    finish: (total) => total,
    ofNothing: 0,
  };
}

/** Sums of the distances from the first value, which stay small where the values are large and close together. */
type Spread = { readonly count: number; readonly origin: number; readonly linear: number; readonly squares: number };

export function deviation(operands: Operands): Monoid<Spread> {
  const read = operands.numbers();
  return {
    lift(entry) {
      const value = read(entry);
      return value === null ? null : { count: 1, origin: Number(value), linear: 0, squares: 0 };
    },
    combine(a, b) {
      const move = b.origin - a.origin;
      const linear = a.linear + b.linear + b.count * move;
      const squares = a.squares + b.squares + move * (2 * b.linear + b.count * move);
      return { count: a.count + b.count, origin: a.origin, linear, squares };
    },
    finish: ({ count, linear, squares }) =>
      count < 2 ? null : finiteOrNull(Math.sqrt(Math.max(0, count * squares - linear ** 2) / (count * (count - 1)))),
    ofNothing: null,
  };
}

export function edge(operands: Operands, which: 'first' | 'last'): Monoid<Scalar> {
  return {
    lift: operands.scalars(),
    combine: (earlier, later) => (which === 'first' ? earlier : later),
    finish: (value) => value,
    ofNothing: null,
  };
}

export type Beats = (a: Numeric, b: Numeric) => boolean;

/** Stands for a run that has both numbers and times. */
const MIXED = 'mixed';

type Extreme = { readonly by: Ordered; readonly value: Scalar | null } | typeof MIXED;

export function extreme(operands: Operands, beats: Beats): Monoid<Extreme> {
  const readOrder = operands.ordered();
  const readValue: Read<Scalar> | null = operands.aggregate.by === null ? null : operands.scalars();
  return {
    lift(entry) {
      const by = readOrder(entry);
      return by === null ? null : { by, value: readValue === null ? by : readValue(entry) };
    },
    combine(earlier, later) {
      if (earlier === MIXED || later === MIXED || !areSameKind(earlier.by, later.by)) return MIXED;
      return beats(magnitudeOf(later.by), magnitudeOf(earlier.by)) ? later : earlier;
    },
    finish: (best) => (best === MIXED ? operands.mixed() : best.value),
    ofNothing: null,
  };
}

type Trend = { readonly first: Ordered; readonly last: Ordered; readonly holds: boolean } | typeof MIXED;

export function trend(operands: Operands, beats: Beats): Monoid<Trend> {
  const read = operands.ordered();
  return {
    lift(entry) {
      const value = read(entry);
      return value === null ? null : { first: value, last: value, holds: true };
    },
    combine(earlier, later) {
      if (earlier === MIXED || later === MIXED || !areSameKind(earlier.last, later.first)) return MIXED;
      const holds = earlier.holds && later.holds && beats(magnitudeOf(later.first), magnitudeOf(earlier.last));
      return { first: earlier.first, last: later.last, holds };
    },
    finish: (run) => (run === MIXED ? operands.mixed() : run.holds),
    ofNothing: null,
  };
}
