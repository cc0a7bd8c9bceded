/** How tightly each form of expression binds, for the parser and the printer alike. */
export const Level = { or: 1, and: 2, not: 3, comparison: 4, sum: 5, product: 6, negation: 7, atom: 8 } as const;

/** By the operator's plain spelling. */
export const LEVEL_OF_OPERATOR: ReadonlyMap<string, number> = new Map([
  ['OR', Level.or],
  ['AND', Level.and],
  ...['=', '!=', '<', '<=', '>', '>=', 'IN', 'IS'].map((sign) => [sign, Level.comparison] as const),
  ...['+', '-'].map((sign) => [sign, Level.sum] as const),
  ...['*', '/', '%'].map((sign) => [sign, Level.product] as const),
]);
