import { isList, isScalar, unwrapped } from './kinds.js';
import { Iri, Time, type Value } from './value.js';

/** A value in a form for which `===` and `Map` give the language's `=`. */
export type Key = number | string | boolean;

// Starts the text of keys that are no strings. A string that starts with it gets another in front.
const ESCAPE = '\0';

/** Null for what equals nothing: null itself, an object, and a list that is not of one value. */
export function keyOf(value: Value): Key | null {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : String(value);
  return typeof value === 'string' ? keyOfText(value) : keyOfOther(value);
}

export function keyOfText(text: string): Key {
  if (text === '' || text.charCodeAt(0) > 57) return text;
  if (text[0] === ESCAPE) return ESCAPE + text;
  const number = Number(text);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
}

function keyOfOther(value: Value): Key | null {
  if (value instanceof Iri) return keyOfText(value.text);
  if (value instanceof Time) return `${ESCAPE}t${value.ms}`;
  if (typeof value === 'bigint') return String(value);
  if (!isList(value)) return typeof value === 'boolean' ? value : null;
  const only = unwrapped(value);
  return isScalar(only) ? keyOf(only) : null;
}

/** One key for a pair of keys, or null if either is. Pairs are equal only where both halves are. */
export function joinKeys(first: Key | null, second: Key | null): Key | null {
  if (first === null || second === null) return null;
  const head = typeof first === 'string' ? `${first.length}"${first}` : `${first},`;
  return typeof second === 'string' ? `${head}"${second}` : head + second;
}
