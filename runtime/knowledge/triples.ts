import type { Term } from '@rdfjs/types';
import { type Key, keyOf } from '../../values/key.js';
import { valueOfTerm } from '../../values/literal.js';
import { Iri, type Scalar, type Value, valueOfList } from '../../values/value.js';
import { Multimap } from './collections.js';

/** A subject or object. The store has one for each distinct term, so they compare by identity. */
export class Vertex {
  /** The triples that it stands in. */
  uses = 0;
  private known: Scalar | null | undefined = undefined;

  /** For a node, `id` is its IRI, or `_:` and its label. */
  constructor(
    readonly id: string,
    readonly term: Term,
  ) {}

  get isLiteral(): boolean {
    return this.term.termType === 'Literal';
  }

  get value(): Scalar | null {
    if (this.known === undefined) this.known = valueOfTerm(this.term) as Scalar | null;
    return this.known;
  }
}

export interface Triple {
  readonly subject: Vertex;
  readonly property: string;
  readonly object: Vertex;
}

/** One property's triples. The index from objects to subjects is built when it is first needed. */
class Relation {
  readonly forwards = new Multimap<Vertex, Vertex>();
  backwards: Multimap<Vertex, Vertex> | null = null;

  index(inverse: boolean): Multimap<Vertex, Vertex> {
    if (!inverse) return this.forwards;
    if (this.backwards === null) {
      const backwards = new Multimap<Vertex, Vertex>();
      this.forwards.forEach((subject, object) => void backwards.add(object, subject));
      this.backwards = backwards;
    }
    return this.backwards;
  }
}

/** The stated triples, indexed for steps along one property. */
export class TripleStore {
  size = 0;
  private readonly nodes = new Map<string, Vertex>();
  private readonly literals = new Map<string, Vertex>();
  private readonly relations = new Map<string, Relation>();
  private literalsByKey: Multimap<Key | null, Vertex> | null = null;

  properties(): Iterable<string> {
    return this.relations.keys();
  }

  node(id: string): Vertex | undefined {
    return this.nodes.get(id);
  }

  /** The node that an IRI, or a string that holds one, stands for. */
  nodeOf(value: Scalar): Vertex | undefined {
    if (value instanceof Iri) return this.nodes.get(value.text);
    return typeof value === 'string' ? this.nodes.get(value) : undefined;
  }

  /** The node and the literals that equal the value by the language's `=`. */
  equalTo(value: Scalar): Vertex[] {
    if (this.literalsByKey === null) {
      this.literalsByKey = new Multimap();
      for (const literal of this.literals.values()) this.literalsByKey.add(keyOf(literal.value), literal);
    }
    const node = this.nodeOf(value);
    return [...(node ? [node] : []), ...this.literalsByKey.get(keyOf(value))];
  }

  /** From subjects to objects, or with `inverse` from objects to subjects. */
  edges(property: string, inverse = false): Multimap<Vertex, Vertex> | undefined {
    return this.relations.get(property)?.index(inverse);
  }

  /** Null if the triple was there already. */
  add(subjectTerm: Term, property: string, objectTerm: Term): Triple | null {
    const subject = this.intern(subjectTerm);
    const object = this.intern(objectTerm);
    let relation = this.relations.get(property);
    if (relation === undefined) {
      relation = new Relation();
      this.relations.set(property, relation);
    }
    if (!relation.forwards.add(subject, object)) return null;
    relation.backwards?.add(object, subject);
    subject.uses++;
    object.uses++;
    this.size++;
    return { subject, property, object };
  }

  /** Null if the triple was not there. */
  delete(subjectTerm: Term, property: string, objectTerm: Term): Triple | null {
    const subject = this.tableOf(subjectTerm).get(idOf(subjectTerm));
    const object = this.tableOf(objectTerm).get(idOf(objectTerm));
    const relation = this.relations.get(property);
    if (!subject || !object || !relation?.forwards.delete(subject, object)) return null;
    relation.backwards?.delete(object, subject);
    if (relation.forwards.isEmpty) this.relations.delete(property);
    this.release(subject);
    this.release(object);
    this.size--;
    return { subject, property, object };
  }

  private tableOf(term: Term): Map<string, Vertex> {
    return term.termType === 'Literal' ? this.literals : this.nodes;
  }

  private intern(term: Term): Vertex {
    const table = this.tableOf(term);
    const id = idOf(term);
    let vertex = table.get(id);
    if (vertex === undefined) {
      vertex = new Vertex(id, term);
      table.set(id, vertex);
      if (table === this.literals) this.literalsByKey?.add(keyOf(vertex.value), vertex);
    }
    return vertex;
  }

  private release(vertex: Vertex): void {
    if (--vertex.uses > 0) return;
    this.tableOf(vertex.term).delete(vertex.id);
    if (vertex.isLiteral) this.literalsByKey?.delete(keyOf(vertex.value), vertex);
  }
}

/** Each value once, by the language's `=`. */
export function distinctValue(values: Iterable<Scalar | null>): Value {
  const byKey = new Map<Key | null, Scalar>();
  for (const value of values) if (value !== null && !byKey.has(keyOf(value))) byKey.set(keyOf(value), value);
  return valueOfList([...byKey.values()]);
}

function idOf(term: Term): string {
  if (term.termType === 'Literal') return `${term.value}^${term.language || term.datatype.value}`;
  return term.termType === 'BlankNode' ? `_:${term.value}` : term.value;
}
