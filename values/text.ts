import { integerValue } from './number.js';
import { isoText } from './time.js';
import { Iri, type Scalar, Time } from './value.js';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const INTEGER = /^[+-]?\d+$/;

/** The finite number that a decimal text spells. An integer beyond 2^53 keeps all its digits. */
export function spelledNumber(text: string): number | bigint | null {
  if (!DECIMAL.test(text)) return null;
  const number = Number(text);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  if (!Number.isFinite(number)) return null;
  return INTEGER.test(text) ? integerValue(BigInt(text)) : number;
}

export function spelledBoolean(text: string): boolean | null {
  const word = text.toLowerCase();
  return word === 'true' || word === 'false' ? word === 'true' : null;
}

export function textOf(scalar: Scalar): string {
  if (typeof scalar === 'string') return scalar;
  if (scalar instanceof Iri) return scalar.text;
  return scalar instanceof Time ? isoText(scalar.ms) : String(scalar);
}
