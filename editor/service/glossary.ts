import type { Vocabulary } from '../../formats/reader.js';
import type { Knowledge } from '../../runtime/knowledge/knowledge.js';
import {
  DOMAIN,
  EQUIVALENT_CLASS,
  EQUIVALENT_PROPERTY,
  INVERSE,
  NAMESPACES,
  RANGE,
  SUBCLASS,
  SUBPROPERTY,
  TYPE,
} from '../../runtime/knowledge/vocabulary.js';
import { matchesTerm, type Name } from '../../values/name.js';

/** A class or a property of the user's data. */
export interface Entry {
  /** An IRI, a JSON key or type, or a CSV column. */
  readonly term: string;
  comment?: string;
  /** For a property: a value that it had. */
  example?: string;
  /** For a property: the classes that have it. For a class: its superclasses. */
  readonly classes: Set<string>;
}

const COMMENT = `${NAMESPACES.rdfs}comment`;
const LABEL = `${NAMESPACES.rdfs}label`;
const CLASS_LINKS = [SUBCLASS, EQUIVALENT_CLASS];
const PROPERTY_LINKS = [SUBPROPERTY, EQUIVALENT_PROPERTY, INVERSE];

/** The classes and properties that a schema and sample events have. */
export class Glossary {
  readonly types = new Map<string, Entry>();
  readonly properties = new Map<string, Entry>();

  type(term: string): Entry {
    return entryIn(this.types, term);
  }

  property(term: string): Entry {
    return entryIn(this.properties, term);
  }

  /** Takes the names that a reader has met. */
  addVocabulary({ types, properties }: Vocabulary): this {
    for (const term of types) this.type(term);
    for (const term of properties) if (term !== TYPE) this.property(term);
    return this;
  }

  addKnowledge(knowledge: Knowledge): this {
    const comments = new Map<string, string>();
    knowledge.forEach((subject, property, object) => {
      if (property === COMMENT || (property === LABEL && !comments.has(subject.value))) {
        comments.set(subject.value, object.value);
      }
      // A blank class, such as a restriction, has no name that a rule could use.
      const isNameless = isBuiltIn(property) && [subject, object].some(({ termType }) => termType === 'BlankNode');
      if (!isNameless) this.addTriple(subject.value, property, object.value);
    });
    for (const entry of [...this.types.values(), ...this.properties.values()])
      entry.comment ??= comments.get(entry.term);
    return this;
  }

  /** The terms of these classes and of all above them. */
  classesAbove(names: readonly Name[]): Set<string> {
    const classes = new Set(names.flatMap((name) => entriesFor(this.types, name).map(({ term }) => term)));
    for (const term of classes) for (const above of this.types.get(term)?.classes ?? []) classes.add(above);
    return classes;
  }

  private addTriple(subject: string, property: string, object: string): void {
    if (!isBuiltIn(property)) this.property(property).example ??= object;
    else if (property === TYPE) this.addInstance(subject, object);
    else if (CLASS_LINKS.includes(property)) this.type(subject).classes.add(this.type(object).term);
    else if (PROPERTY_LINKS.includes(property)) for (const term of [subject, object]) this.property(term);
    else if (property === DOMAIN) this.property(subject).classes.add(this.type(object).term);
    else if (property === RANGE) this.property(subject);
  }

  private addInstance(node: string, type: string): void {
    if (!isBuiltIn(type)) this.type(type);
    else if (type.endsWith('Class')) this.type(node);
    else if (type.endsWith('Property')) this.property(node);
  }
}

export function entriesFor(entries: ReadonlyMap<string, Entry>, name: Name): Entry[] {
  return [...entries.values()].filter(({ term }) => matchesTerm(name, term));
}

function entryIn(entries: Map<string, Entry>, term: string): Entry {
  const entry = entries.get(term) ?? { term, classes: new Set() };
  entries.set(term, entry);
  return entry;
}

function isBuiltIn(iri: string): boolean {
  return Object.values(NAMESPACES).some((namespace) => iri.startsWith(namespace));
}
