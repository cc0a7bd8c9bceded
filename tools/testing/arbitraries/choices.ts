// Small choices that the other arbitraries are made of. Each shrinks towards its first, plainest option.
import fc from 'fast-check';

/** One of the options, each as often as its weight says. */
export function weighted<const Option>(...options: readonly (readonly [number, Option])[]): fc.Arbitrary<Option> {
  const tickets = options.flatMap(([weight, option]) => Array.from({ length: weight }, () => option));
  return fc.noBias(fc.constantFrom(...tickets));
}

/** A value in about `percent` of all cases, and null in the rest. */
export function sometimes<Value>(percent: number, value: fc.Arbitrary<Value>): fc.Arbitrary<Value | null> {
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(null), weight: 100 - percent },
    { arbitrary: value, weight: percent },
  );
}

export function chance(percent: number): fc.Arbitrary<boolean> {
  return fc.noBias(fc.nat(99)).map((roll) => roll >= 100 - percent);
}

/** Stands for a member of a list that is not known yet, so that it stays valid while the list shrinks. */
export const place = fc.noBias(fc.nat(59));

export function memberAt<Member>(members: readonly Member[], at: number): Member {
  return members[at % members.length];
}

export const typeSet = weighted([7, 'A'], [6, 'B'], [4, 'C'], [1, '(A OR B)'], [1, '(B OR C)']);
