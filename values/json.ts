import type * as RDF from '@rdfjs/types';
import { isList } from './kinds.js';
import { valueOfTerm } from './literal.js';
import { finiteOrNull, integerValue } from './number.js';
import { textOf } from './text.js';
import { timeAt } from './time.js';
import { Iri, type Scalar, Time, type Value, valueOfList } from './value.js';

export type JsonScalar = number | string | boolean;
export type JsonValue = JsonScalar | JsonScalar[] | null;

/** What a rule sees of a caller's value. What has no kind in the language, such as a nested object, is null. */
export function valueOfJson(x: unknown): Value {
  if (typeof x === 'string' || typeof x === 'boolean') return x;
  if (typeof x === 'number') return finiteOrNull(x);
  if (typeof x === 'bigint') return integerValue(x);
  return typeof x === 'object' && x !== null ? valueOfObject(x) : null;
}

function valueOfObject(x: object): Value {
  if (x instanceof Iri || x instanceof Time) return x;
  if (x instanceof Date) return timeAt(x.getTime());
  if (Array.isArray(x)) return valueOfArray(x);
  return isTerm(x) ? valueOfTerm(x) : null;
}

function valueOfArray(items: readonly unknown[]): Value {
  const scalars: Scalar[] = [];
  for (const item of items) {
    const value = Array.isArray(item) ? null : valueOfJson(item);
    if (value !== null && !isList(value)) scalars.push(value);
  }
  return valueOfList(scalars);
}

/** Parsed JSON has no methods, so a field that happens to be called `termType` makes no term. */
function isTerm(x: Partial<RDF.BaseQuad | RDF.Term>): x is RDF.Term {
  return typeof x.termType === 'string' && typeof x.equals === 'function';
}

export function jsonOf(value: Value): JsonValue {
  if (value === null) return null;
  return isList(value) ? value.map(jsonOfScalar) : jsonOfScalar(value);
}

function jsonOfScalar(scalar: Scalar): JsonScalar {
  if (typeof scalar === 'number') return scalar === 0 ? 0 : scalar;
  return typeof scalar === 'boolean' ? scalar : textOf(scalar);
}
