// The commonest numbers, read from their bytes. NaN means that the text has to be read in the usual way.

export const [POINT, COMMA] = [0x2e, 0x2c];
/** In place of a decimal mark. */
export const [ONLY_INTEGERS, NO_NUMBERS] = [0, -1];

export const [MINUS, ZERO] = [0x2d, 0x30];
/** A double holds any number of this many digits, and one division then rounds as a parser does. */
const EXACT_DIGITS = 15;
export const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const scratch = new Float64Array(1);

export function decimalAt(bytes: Uint8Array, from: number, to: number, mark: number): number {
  return writeDecimal(bytes, from, to, mark, scratch, 0) ? scratch[0] : Number.NaN;
}

/** Reads digits, unpadded, with at most a minus and the given decimal mark. A returned fraction would be allocated. */
export function writeDecimal(
  bytes: Uint8Array,
  from: number,
  to: number,
  mark: number,
  into: Float64Array,
  index: number,
): boolean {
  const start = bytes[from] === MINUS ? from + 1 : from;
  if (to - from > EXACT_DIGITS || start >= to) return false;
  let digits = 0;
  let markAt = to - 1;
  for (let at = start; at < to; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 <= 9) digits = digits * 10 + digit;
    else if (digit === mark - ZERO && at > start && at < to - 1 && markAt === to - 1) markAt = at;
    else return false;
  }
  if (bytes[start] === ZERO && start + 1 < to && (markAt !== start + 1 || start + 2 === to)) return false;
  if (start > from && digits === 0) return false;
  into[index] = (start > from ? 0 - digits : digits) / POWERS_OF_TEN[to - 1 - markAt];
  return true;
}
