import { spelledBoolean } from '../../values/text.js';
import type { Scalar } from '../../values/value.js';
import { Fault, type ReadOptions } from '../reader.js';
import { quoted } from '../text.js';

/** A double holds any number of this many digits. */
const EXACT_DIGITS = 15;
/** Numbers with each decimal mark, in which other marks may group the thousands. */
const WITH_POINT = /^-?(?:[1-9]\d{0,2}(?:[,'\u00a0\u202f]\d{3})+|\d+)(?:\.\d+)?$/;
const WITH_COMMA = /^-?(?:[1-9]\d{0,2}(?:[. '\u00a0\u202f]\d{3})+|\d+)(?:,\d+)?$/;

export function valueOfCell(cell: string, decimal: ReadOptions['decimal']): Scalar | null | Fault {
  if (cell === '') return null;
  if (cell.charCodeAt(0) > 57) return (cell.length <= 5 ? spelledBoolean(cell) : null) ?? cell;
  if (decimal === 'comma' && WITH_COMMA.test(cell)) return numberOrText(cell.replace(/[^\d,-]/g, '').replace(',', '.'));
  if (decimal === 'point' && WITH_POINT.test(cell)) return numberOrText(cell.replace(/[^\d.-]/g, ''));
  const value = numberOrText(cell);
  if (typeof value === 'number' || decimal !== undefined || !cell.includes(',')) return value;
  if (!WITH_COMMA.test(cell) && !WITH_POINT.test(cell)) return value;
  const remedy = 'say with --decimal comma or --decimal point which is the decimal mark';
  return new Fault('ambiguous-number', `to read ${quoted(cell)}, ${remedy}`);
}

function numberOrText(text: string): number | string {
  const number = plainDecimal(text);
  if (Number.isNaN(number)) return text;
  if (text.length <= EXACT_DIGITS) return number;
  return keepsAllDigits(Number(text), text) ? Number(text) : text;
}

/** NaN unless the text is digits, unpadded, with at most a minus and a point. Exact up to `EXACT_DIGITS`. */
function plainDecimal(text: string): number {
  const start = text[0] === '-' ? 1 : 0;
  const last = text.length - 1;
  if (start > last || (start < last && text[start] === '0' && text[start + 1] !== '.')) return Number.NaN;
  let digits = 0;
  let scale = 0;
  for (let at = start; at <= last; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (text[at] === '.' && scale === 0 && at > start && at < last) scale = 1;
    else return Number.NaN;
  }
  return (start === 1 ? -digits : digits) / (scale || 1);
}

function keepsAllDigits(number: number, text: string): boolean {
  const significant = (digits: string): string => /[1-9](?:\d*[1-9])?/.exec(digits.replace('.', ''))?.[0] ?? '';
  const kept = number.toExponential().split('e')[0];
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && significant(kept) === significant(text);
}
