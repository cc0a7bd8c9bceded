import type * as RDF from '@rdfjs/types';
import { asTime } from './kinds.js';
import { spelledBoolean, spelledNumber, textOf } from './text.js';
import { Iri, type Scalar, Time, type Value } from './value.js';

export const XSD = 'http://www.w3.org/2001/XMLSchema#';

const NOT_FINITE = /^[+-]?(?:inf(?:inity)?|nan|[\d.]+(?:e\+?\d+)?)$/i;

function readNumber(text: string): Value {
  return spelledNumber(text) ?? spelledNumber(text.trim()) ?? (NOT_FINITE.test(text.trim()) ? null : text);
}

function readDouble(text: string): Value {
  const value = readNumber(text);
  return typeof value === 'bigint' ? Number(value) : value;
}

function readBoolean(text: string): Value {
  const word = text.trim();
  return word === '1' || word === '0' ? word === '1' : (spelledBoolean(word) ?? text);
}

function readTime(text: string): Value {
  return asTime(text) ?? text;
}

function readersOf(names: string, read: (text: string) => Value): [string, (text: string) => Value][] {
  return names.split(' ').map((name) => [XSD + name, read]);
}

const READERS = new Map([
  ...readersOf('decimal integer long int short byte', readNumber),
  ...readersOf('unsignedLong unsignedInt unsignedShort unsignedByte', readNumber),
  ...readersOf('positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger', readNumber),
  ...readersOf('double float', readDouble),
  ...readersOf('boolean', readBoolean),
  ...readersOf('dateTime dateTimeStamp date', readTime),
]);

/** A literal of another datatype, or one that does not spell what its datatype says, is its text. */
export function valueOfLiteral(text: string, datatype: string): Value {
  const read = READERS.get(datatype);
  return read === undefined ? text : read(text);
}

export function valueOfTerm(term: RDF.Term): Value {
  switch (term.termType) {
    case 'Literal':
      return valueOfLiteral(term.value, term.datatype.value);
    case 'NamedNode':
      return new Iri(term.value);
    case 'BlankNode':
      return new Iri(`_:${term.value}`);
    default:
      return null;
  }
}

export function literalOf(scalar: Scalar): { text: string; datatype: string } {
  return { text: textOf(scalar), datatype: XSD + datatypeName(scalar) };
}

function datatypeName(scalar: Scalar): string {
  if (typeof scalar === 'number') return Number.isSafeInteger(scalar) ? 'integer' : 'double';
  if (typeof scalar === 'bigint') return 'integer';
  if (typeof scalar === 'boolean') return 'boolean';
  if (scalar instanceof Time) return 'dateTime';
  return scalar instanceof Iri ? 'anyURI' : 'string';
}
