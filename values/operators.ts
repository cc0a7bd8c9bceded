// The language's operators. A null operand gives null; kinds that do not go together give null and are reported.
import { keyOf } from './key.js';
import { asNumeric, asTime, isList, kindOf } from './kinds.js';
import { finiteOrNull, integerValue, isNumeric, type Numeric } from './number.js';
import { spelledBoolean, spelledNumber, textOf } from './text.js';
import { timeAt } from './time.js';
import { Iri, type Scalar, Time, type Value } from './value.js';

/** Takes a phrase such as "cannot subtract a boolean from a number", and the outcome if that is not a null result. */
export type Report = (what: string, outcome?: string) => null;

function refuse(verb: string, a: Value, preposition: string, b: Value, report: Report): null {
  return a === null || b === null ? null : report(`cannot ${verb} ${kindOf(a)} ${preposition} ${kindOf(b)}`);
}

export function equal(a: Value, b: Value, report: Report): boolean | null {
  if (typeof a === 'string' && typeof b === 'string') return a === b;
  const first = keyOf(a);
  const second = keyOf(b);
  return first === null || second === null ? refuse('compare', a, 'with', b, report) : first === second;
}

/** `=` where one side is a number or boolean written in the rule. */
export function equalLoosely(a: Value, b: Value, report: Report): boolean | null {
  return equal(spelledLike(a, b), spelledLike(b, a), report);
}

function spelledLike(value: Value, other: Value): Value {
  if (typeof value !== 'string') return value;
  if (isNumeric(other)) return spelledNumber(value) ?? value;
  return typeof other === 'boolean' ? (spelledBoolean(value) ?? value) : value;
}

/** `=` where one side is `TIME(…)`. */
export function equalAsTimes(a: Value, b: Value, report: Report): boolean | null {
  return equal(asTime(a) ?? a, asTime(b) ?? b, report);
}

/** For any use but `IN`, which alone reads several values. */
export function single(value: Value, report: Report): Scalar | null {
  return isList(value) ? report(`cannot read ${kindOf(value)} outside IN`) : value;
}

/** One member of an `IN`, which may itself be a list, or missing. */
export function isAmong(x: Value, member: Value, equality: typeof equal, report: Report): boolean | null {
  if (x === null) return null;
  if (isList(x)) return report(`cannot look for ${kindOf(x)}: put it on the right of IN`);
  if (isList(member)) return member.some((value) => equality(x, value, report));
  return member !== null && equality(x, member, report);
}

/** Negative if `a` is less, zero if neither is, else positive. */
export function compare(a: Value, b: Value, report: Report): number | null {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x !== null && y !== null) return order(x, y);
  if (typeof a === 'string' && typeof b === 'string') return order(a, b);
  return timeBetween(a, b) ?? refuse('compare', a, 'with', b, report);
}

function order<T extends Numeric | string>(a: T, b: T): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

/** `a - b`, if one is a time and the other is or spells one. */
function timeBetween(a: Value, b: Value): number | null {
  if (!(a instanceof Time || b instanceof Time)) return null;
  const later = asTime(a);
  const earlier = asTime(b);
  return later === null || earlier === null ? null : later.ms - earlier.ms;
}

/** Integers are exact once one of them is beyond 2^53. */
function areLargeIntegers(x: Numeric, y: Numeric): boolean {
  return typeof x === 'bigint' ? typeof y === 'bigint' || Number.isInteger(y) : typeof y === 'bigint' && x % 1 === 0;
}

function sum(x: Numeric, y: Numeric): Value {
  return areLargeIntegers(x, y) ? integerValue(BigInt(x) + BigInt(y)) : finiteOrNull(Number(x) + Number(y));
}

export function add(a: Value, b: Value, report: Report): Value {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x !== null && y !== null) return sum(x, y);
  if (a instanceof Time && y !== null) return timeAt(a.ms + Number(y));
  if (b instanceof Time && x !== null) return timeAt(b.ms + Number(x));
  return isText(a) || isText(b) ? join(a, b, report) : refuse('add', b, 'to', a, report);
}

function isText(value: Value): boolean {
  return typeof value === 'string' || value instanceof Iri;
}

export function join(a: Value, b: Value, report: Report): Value {
  if (a === null || b === null || isList(a) || isList(b)) return refuse('join', a, 'with', b, report);
  return textOf(a) + textOf(b);
}

export function subtract(a: Value, b: Value, report: Report): Value {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x !== null && y !== null) return sum(x, -y);
  if (a instanceof Time && y !== null) return timeAt(a.ms - Number(y));
  return timeBetween(a, b) ?? refuse('subtract', b, 'from', a, report);
}

export function multiply(a: Value, b: Value, report: Report): Value {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x === null || y === null) return refuse('multiply', a, 'by', b, report);
  return areLargeIntegers(x, y) ? integerValue(BigInt(x) * BigInt(y)) : finiteOrNull(Number(x) * Number(y));
}

export function divide(a: Value, b: Value, report: Report): Value {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x === null || y === null) return refuse('divide', a, 'by', b, report);
  return finiteOrNull(Number(x) / Number(y));
}

export function remainder(a: Value, b: Value, report: Report): Value {
  const x = asNumeric(a);
  const y = asNumeric(b);
  if (x === null || y === null) return refuse('divide', a, 'by', b, report);
  return y !== 0 && areLargeIntegers(x, y) ? integerValue(BigInt(x) % BigInt(y)) : finiteOrNull(Number(x) % Number(y));
}

export function negate(a: Value, report: Report): Value {
  if (a === null) return null;
  const x = asNumeric(a);
  return x === null ? report(`cannot negate ${kindOf(a)}`) : -x;
}

/** The value as a condition, or as an operand of `AND`, `OR` or `NOT`. */
export function truth(a: Value, report: Report): boolean | null {
  return a === null || typeof a === 'boolean' ? a : report(`cannot use ${kindOf(a)} as true or false`);
}
