// The commonest numbers, read from their bytes. NaN means that the text has to be read in the usual way.

export const [POINT, COMMA] = [0x2e, 0x2c];
/** In place of a decimal mark. */
export const [ONLY_INTEGERS, NO_NUMBERS] = [-2, -1];

export const [MINUS, ZERO] = [0x2d, 0x30];
/** A double holds any number of this many digits, and one division then rounds as a parser does. */
const EXACT_DIGITS = 15;
/** Up to the last that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** What is this near to a tie is left to the library. */
const MARGIN = 1 + 2 ** -30;
const SPLITTER = 2 ** 27 + 1;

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
  return readDecimal(bytes, from, mark, into, index) === to;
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
  if (minus === 1 && digits === 0) return -1;
  if (at - from <= EXACT_DIGITS) into[index] = digits / POWERS_OF_TEN[decimals];
  else if (!writePrinted(bytes, start, at, decimals, into, index)) return -1;
  into[index] *= 1 - 2 * minus;
  return at;
}

/**
 * Programs print most fractions with 16 or 17 digits: the fewest that tell a double from its neighbours. This reads
 * those, with the rounding error of each step carried along. It refuses any other digits, which a format may keep as text.
 */
function writePrinted(
  bytes: Uint8Array,
  from: number,
  to: number,
  decimals: number,
  into: Float64Array,
  index: number,
): boolean {
  if (decimals < 2 || decimals >= POWERS_OF_TEN.length) return false;
  let head = 0;
  for (let at = from; at < to - 2; at++) if (bytes[at] >= ZERO) head = head * 10 + (bytes[at] - ZERO);
  if (head >= POWERS_OF_TEN[EXACT_DIGITS]) return false;
  const last = bytes[to - 1] - ZERO;
  // All the digits make `whole + rest`. Both products are exact.
  const whole = head * 96 + head * 4;
  const rest = head * 4 - (whole - head * 96) + ((bytes[to - 2] - ZERO) * 10 + last);
  const scale = POWERS_OF_TEN[decimals];
  const guess = whole / scale;
  const correction = (whole - guess * scale - errorOfProduct(guess, scale) + rest) / scale;
  const number = guess + correction;
  const error = correction - (number - guess);
  into[index] = number;
  // The digits round to it, no others of their length are nearer, and none of a shorter one round to it.
  const isNearest = number + error * MARGIN === number && Math.abs(error) * scale * MARGIN < 0.5;
  const below = number + (error - last / scale) / MARGIN;
  const above = number + (error + (10 - last) / scale) / MARGIN;
  return isNearest && below !== number && above !== number;
}

/** What rounding takes from a product, by Dekker's splitting. */
function errorOfProduct(a: number, b: number): number {
  const highA = a * SPLITTER - (a * SPLITTER - a);
  const highB = b * SPLITTER - (b * SPLITTER - b);
  return highA * highB - a * b + highA * (b - highB) + (a - highA) * highB + (a - highA) * (b - highB);
}
