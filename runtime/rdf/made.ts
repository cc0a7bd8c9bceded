// Made events as RDF, in a form that reads back as the same events.
import type { Quad } from '@rdfjs/types';
import { literalOf } from '../../values/literal.js';
import { type Name, termOf } from '../../values/name.js';
import { Iri, type Scalar, Time, type Value } from '../../values/value.js';
import { GENERATED_AT_TIME } from './predicates.js';
import { quadOfTriple } from './quad.js';
import { iriOfTerm, wellFormed } from './terms.js';
import { RDF_TYPE, type Triple } from './triple.js';

interface MadeEvent {
  readonly id: string;
  readonly type: Name;
  readonly values: readonly { readonly property: Name; readonly value: Value }[];
}

/** What is read of a detection. */
export interface Maker {
  readonly timeMs: number;
  readonly made: readonly MadeEvent[];
}

const WRITABLE_BLANK = /^_:\w+(?:[.-]\w+)*$/;

/** The events that a detection made, as RDF/JS quads. Each stands in a graph that has the event's name. */
export function quadsOf({ made, timeMs }: Maker): Quad[] {
  return made.flatMap((event) => triplesOfMade(event, timeMs)).map(quadOfTriple);
}

export function triplesOfMade({ id, type, values }: MadeEvent, timeMs: number): Triple[] {
  const subject = iriOfTerm(id);
  const tripleOf = (predicate: string, value: Scalar): Triple => {
    const { text, datatype } = value instanceof Iri ? { text: nodeOf(value), datatype: null } : literalOf(value);
    return { subject, predicate, object: wellFormed(text), datatype, language: '', graph: subject, line: 0 };
  };
  const triples = [
    tripleOf(RDF_TYPE, new Iri(termOf(type))),
    tripleOf(GENERATED_AT_TIME, new Time(Math.floor(timeMs))),
  ];
  for (const { property, value } of values) {
    const predicate = iriOfTerm(termOf(property));
    for (const scalar of [value ?? []].flat()) triples.push(tripleOf(predicate, scalar));
  }
  return triples;
}

function nodeOf({ text }: Iri): string {
  return WRITABLE_BLANK.test(text) ? text : iriOfTerm(text);
}
