// Reads a value as the kind that an operator or a function needs.
import { isNumeric, type Numeric } from './number.js';
import { spelledNumber } from './text.js';
import { parseTime, timeAt } from './time.js';
import { Iri, type Scalar, Time, type Value } from './value.js';

export function isList(value: Value): value is readonly Scalar[] {
  return Array.isArray(value);
}

/** The number that a value is or spells. */
export function asNumeric(value: Value): Numeric | null {
  if (isNumeric(value)) return value;
  return typeof value === 'string' ? spelledNumber(value) : null;
}

/** The time that a value is or spells. */
export function asTime(value: Value): Time | null {
  if (value instanceof Time) return value;
  const ms = typeof value === 'string' ? parseTime(value) : null;
  return ms === null ? null : timeAt(ms);
}

/** For messages, such as "a number". */
export function kindOf(value: NonNullable<Value>): string {
  if (isNumeric(value)) return 'a number';
  if (value instanceof Time) return 'a time';
  if (value instanceof Iri) return 'an IRI';
  return isList(value) ? 'a property with several values' : `a ${typeof value}`;
}
