// The commonest numbers, read from their bytes. NaN means that the text has to be read in the usual way.

export const [POINT, COMMA] = [0x2e, 0x2c];
/** In place of a decimal mark. */
export const [ONLY_INTEGERS, NO_NUMBERS] = [-2, -1];

export const [MINUS, ZERO] = [0x2d, 0x30];
/** A double holds any number of this many digits, and one division then rounds as a parser does. */
const EXACT_DIGITS = 15;
export const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const scratch = new Float64Array(1);

export function decimalAt(bytes: Uint8Array, from: number, to: number, mark: number): number {
  return writeDecimal(bytes, from, to, mark, scratch, 0) ? scratch[0] : Number.NaN;
}

/** A returned fraction would be allocated. */
export function writeDecimal(
  bytes: Uint8Array,
  from: number,
  to: number,
  mark: number,
  into: Float64Array,
  index: number,
): boolean {
  return to - from <= EXACT_DIGITS && readDecimal(bytes, from, mark, into, index) === to;
}

/** Reads digits, unpadded, with at most a minus and the given decimal mark. It gives their end, or -1. */
export function readDecimal(bytes: Uint8Array, from: number, mark: number, into: Float64Array, index: number): number {
  const minus = +(bytes[from] === MINUS);
  const start = (from + minus) | 0;
  let at = start;
  let digits = 0;
  let digit = bytes[at] - ZERO;
  for (; digit >>> 0 <= 9; digit = bytes[at] - ZERO) {
    digits = digits * 10 + digit;
    at = (at + 1) | 0;
  }
  if (at === start || (at > start + 1 && bytes[start] === ZERO)) return -1;
  let decimals = 0;
  if (digit === mark - ZERO) {
    for (digit = bytes[at + 1] - ZERO; digit >>> 0 <= 9; digit = bytes[at + 1 + decimals] - ZERO) {
      digits = digits * 10 + digit;
      decimals = (decimals + 1) | 0;
    }
    if (decimals > 0) at = (at + 1 + decimals) | 0;
  }
  if (at - from > EXACT_DIGITS || (minus === 1 && digits === 0)) return -1;
  into[index] = (digits / POWERS_OF_TEN[decimals]) * (1 - 2 * minus);
  return at;
}
