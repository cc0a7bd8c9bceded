export type Numeric = number | bigint;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint';
}

export function finiteOrNull(number: number): number | null {
  return Number.isFinite(number) ? number : null;
}

/** A `bigint` only where a number would lose digits, and null past the range of numbers. */
export function integerValue(integer: bigint): Numeric | null {
  const number = Number(integer);
  if (Number.isSafeInteger(number)) return number;
  return Number.isFinite(number) ? integer : null;
}
