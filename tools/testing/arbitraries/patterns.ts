// Patterns as sketches: plain trees that shrink well, and that are valid whichever part is taken away.
import fc from 'fast-check';
import { chance, place, sometimes, typeSet, weighted } from './choices.js';

export type PatternSketch = LeafSketch | GroupSketch;

export interface LeafSketch {
  readonly types: string;
  readonly times: number;
}

export interface GroupSketch {
  readonly operator: '->' | 'AND' | 'OR';
  readonly operands: readonly PatternSketch[];
  readonly gaps: readonly GapSketch[];
  /** The branches of an `OR` give their first slots one alias. */
  readonly sharesAlias: boolean;
}

/** A collector, a `NOT`, or both in one gap. */
export interface GapSketch {
  readonly at: number;
  readonly collected: { readonly types: string; readonly count: string } | null;
  readonly forbidden: PatternSketch | null;
}

const slotTypes = fc.oneof({ arbitrary: typeSet, weight: 19 }, { arbitrary: fc.constant('ANY'), weight: 1 });
const leaf: fc.Arbitrary<LeafSketch> = fc.record({ types: slotTypes, times: weighted([17, 1], [2, 2], [1, 3]) });

function group(operand: fc.Arbitrary<PatternSketch>, gaps: fc.Arbitrary<GapSketch[]>): fc.Arbitrary<GroupSketch> {
  return fc.record({
    operator: weighted([5, '->'], [2, 'AND'], [2, 'OR']),
    operands: fc
      .tuple(operand, sometimes(88, operand), sometimes(35, operand), sometimes(8, operand))
      .map((operands) => operands.filter((present) => present !== null)),
    gaps,
    sharesAlias: chance(40),
  });
}

function leafOr(percent: number, nested: fc.Arbitrary<PatternSketch>): fc.Arbitrary<PatternSketch> {
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: leaf, weight: 100 - percent },
    { arbitrary: nested, weight: percent },
  );
}

/** The most events that one match of the pattern takes. */
export function widthOf(pattern: PatternSketch): number {
  if ('types' in pattern) return pattern.times;
  const widths = pattern.operands.map(widthOf);
  return pattern.operator === 'OR' ? Math.max(...widths) : widths.reduce((sum, width) => sum + width);
}

const noGaps = fc.constant<GapSketch[]>([]);

/** What may stand inside a `NOT`. */
export const gaplessPattern = leafOr(25, group(leafOr(15, group(leaf, noGaps)), noGaps)).filter(
  (pattern) => widthOf(pattern) <= 3,
);

const collected = fc.record({ types: slotTypes, count: weighted([2, '*'], [2, '+'], [1, '{2,}']) });
const none = fc.constant(null);
const gap: fc.Arbitrary<GapSketch> = fc.oneof(
  { arbitrary: fc.record({ at: place, collected: none, forbidden: gaplessPattern }), weight: 6 },
  { arbitrary: fc.record({ at: place, collected, forbidden: none }), weight: 3 },
  { arbitrary: fc.record({ at: place, collected, forbidden: gaplessPattern }), weight: 1 },
);

function gaps(percent: number): fc.Arbitrary<GapSketch[]> {
  return fc
    .tuple(sometimes(percent, gap), sometimes(percent / 4, gap))
    .map((both) => both.filter((present) => present !== null));
}

/** Nested up to three deep. Brute force takes time that is exponential in `maxWidth`. */
export function patternSketch(maxWidth: number): fc.Arbitrary<PatternSketch> {
  const inner = group(leafOr(10, group(leaf, gaps(20))), gaps(28));
  return leafOr(95, group(leafOr(22, inner), gaps(56))).filter((pattern) => widthOf(pattern) <= maxWidth);
}

/** Two or three single events in a row, perhaps with a `NOT` of one event between them. */
export const plainSequenceSketch: fc.Arbitrary<PatternSketch> = fc
  .record({
    types: fc.noBias(fc.array(typeSet, { minLength: 2, maxLength: 3 })),
    forbidden: sometimes(50, slotTypes),
    at: place,
  })
  .map(({ types, forbidden, at }) => ({
    operator: '->',
    operands: types.map((types) => ({ types, times: 1 })),
    gaps: forbidden
      ? [{ at: 1 + (at % (types.length - 1)), collected: null, forbidden: { types: forbidden, times: 1 } }]
      : [],
    sharesAlias: false,
  }));
