import { Multimap, reachable } from './collections.js';
import { type Derivation, type Link, Schema } from './schema.js';
import type { Triple, TripleStore, Vertex } from './triples.js';
import { TYPE } from './vocabulary.js';

type PairVisitor = (subject: Vertex, object: Vertex) => void;

/**
 * Answers questions about the triples that a store implies. The schema is chained forwards into tables. Facts are
 * chained backwards from the question, so no closure is ever stored. It serves until the schema changes.
 */
export class Reasoner {
  readonly schema: Schema;

  constructor(readonly store: TripleStore) {
    this.schema = new Schema(store);
  }

  /** All values of a step from any of the vertices. */
  step(from: Iterable<Vertex>, { links, chains }: Derivation): Set<Vertex> {
    const values = this.along(from, links);
    for (const chain of chains) {
      const reached = this.along(from, chain);
      for (const vertex of reached) {
        values.add(vertex);
        this.along([vertex], chain, reached);
      }
    }
    return values;
  }

  /** Whether the triple follows without transitivity. */
  holds({ subject, property, object }: Triple): boolean {
    return this.schema.deriveLink({ property, inverse: false }).links.some((link) => {
      const [from, to] = link.inverse ? [object, subject] : [subject, object];
      return link.property === TYPE ? this.typesOf(from).has(to) : this.store.edges(link.property)?.has(from, to);
    });
  }

  /** Visits each pair that follows for the property without transitivity, some of them several times. */
  eachPair(property: string, visit: PairVisitor): void {
    for (const link of this.schema.deriveLink({ property, inverse: false }).links) {
      const oriented: PairVisitor = link.inverse ? (subject, object) => visit(object, subject) : visit;
      if (link.property === TYPE) this.eachTyping(oriented);
      else this.store.edges(link.property)?.forEach(oriented);
    }
  }

  /** What a triple implies by itself, transitivity aside. */
  consequencesOf(triple: Triple): Triple[] {
    const implied = this.generalise(triple);
    const typings = implied.flatMap(({ subject, property, object }) => [
      ...this.typings(subject, property === TYPE ? this.above([object]) : []),
      ...this.typings(subject, this.above(this.domainsOf({ property, inverse: false }))),
      ...this.typings(object, this.above(this.domainsOf({ property, inverse: true }))),
    ]);
    return [...implied, ...typings.flatMap((typing) => this.generalise(typing))];
  }

  instancesOf(type: Vertex): Set<Vertex> {
    const classes = this.schema.classesBelow(type.id);
    const instances = new Set<Vertex>();
    for (const link of this.typeLinks()) {
      const edges = this.store.edges(link.property, !link.inverse);
      for (const lower of [type, ...this.verticesOf(classes)])
        for (const member of edges?.get(lower) ?? []) instances.add(member);
    }
    this.schema.domains.forEach((link, domain) => {
      if (!classes.has(domain)) return;
      for (const member of this.store.edges(link.property, link.inverse)?.keys() ?? []) {
        if (!member.isLiteral) instances.add(member);
      }
    });
    return instances;
  }

  private along(from: Iterable<Vertex>, links: readonly Link[], found = new Set<Vertex>()): Set<Vertex> {
    for (const { property, inverse } of links) {
      for (const vertex of from) for (const next of this.neighbours(vertex, property, inverse)) found.add(next);
    }
    return found;
  }

  private neighbours(vertex: Vertex, property: string, inverse: boolean): Iterable<Vertex> {
    if (property === TYPE) return inverse ? this.instancesOf(vertex) : this.typesOf(vertex);
    return this.store.edges(property, inverse)?.get(vertex) ?? [];
  }

  private typesOf(vertex: Vertex): Set<Vertex> {
    if (vertex.isLiteral) return new Set();
    const stated = this.typeLinks().flatMap((link) => [
      ...(this.store.edges(link.property, link.inverse)?.get(vertex) ?? []),
    ]);
    const implied = [...this.schema.domains.keys()]
      .filter((link) => this.store.edges(link.property, link.inverse)?.hasKey(vertex))
      .flatMap((link) => this.domainsOf(link));
    return this.above([...stated, ...implied]);
  }

  private eachTyping(visit: PairVisitor): void {
    const stated = new Multimap<Vertex, Vertex>();
    for (const link of this.typeLinks()) {
      this.store.edges(link.property, link.inverse)?.forEach((member, type) => void stated.add(member, type));
    }
    for (const link of this.schema.domains.keys()) {
      const domains = this.domainsOf(link);
      for (const member of this.store.edges(link.property, link.inverse)?.keys() ?? []) {
        for (const domain of member.isLiteral ? [] : domains) stated.add(member, domain);
      }
    }
    for (const member of stated.keys()) for (const type of this.above(stated.get(member))) visit(member, type);
  }

  private generalise({ subject, property, object }: Triple): Triple[] {
    return this.schema
      .linksAbove(property)
      .map((link) =>
        link.inverse
          ? { subject: object, property: link.property, object: subject }
          : { subject, property: link.property, object },
      );
  }

  private typings(subject: Vertex, types: Iterable<Vertex>): Triple[] {
    return [...types].map((object) => ({ subject, property: TYPE, object }));
  }

  private typeLinks(): readonly Link[] {
    return this.schema.deriveLink({ property: TYPE, inverse: false }).links;
  }

  private domainsOf(link: Link): Vertex[] {
    return this.verticesOf(this.schema.domainsOf(link));
  }

  private above(types: Iterable<Vertex>): Set<Vertex> {
    return reachable(types, (type) => this.verticesOf(this.schema.classesJustAbove(type.id)));
  }

  private verticesOf(ids: Iterable<string>): Vertex[] {
    return [...ids].flatMap((id) => this.store.node(id) ?? []);
  }
}
