import type { Quad, Term } from '@rdfjs/types';
import type { LookupPlan, ProgramPlan } from '../../compiler/plan.js';
import type { EventTypes } from '../../events/event.js';
import type { Path } from '../../values/name.js';
import type { Scalar, Value } from '../../values/value.js';
import { Follower } from './follower.js';
import { Reasoner } from './reasoner.js';
import type { Schema } from './schema.js';
import type { KnowledgeSource } from './source.js';
import { Lookup } from './sparql/lookup.js';
import { Mirror } from './sparql/mirror.js';
import { type Oxigraph, requireOxigraph } from './sparql/oxigraph.js';
import { Query } from './sparql/query.js';
import { type Triple, TripleStore } from './triples.js';
import { isSchemaTriple } from './vocabulary.js';

type Ask = (...args: readonly Scalar[]) => Value;

export interface KnowledgeOptions {
  /** For `LOOKUP` outside Node: the `oxigraph` module, initialised. Node loads it by itself when a rule needs it. */
  readonly oxigraph?: Oxigraph;
}

/**
 * Domain knowledge: one set of triples, into which all graphs are merged. Engines that were started with it see a
 * change from the next event that they handle.
 */
export class Knowledge implements KnowledgeSource {
  schemaVersion = 0;
  version = 0;
  private store = new TripleStore();
  private currentReasoner: Reasoner | null = null;
  /** By whether they hold every property. */
  private readonly mirrors = new Map<boolean, Mirror>();
  private readonly lookups = new WeakMap<LookupPlan, Ask>();

  constructor(
    quads: Iterable<Quad> = [],
    private readonly options: KnowledgeOptions = {},
  ) {
    this.add(quads);
  }

  /** Reads quads as they come, for example from a parser's stream. */
  static async from(quads: AsyncIterable<Quad> | Iterable<Quad>, options?: KnowledgeOptions): Promise<Knowledge> {
    const knowledge = new Knowledge([], options);
    for await (const quad of quads) knowledge.add(quad);
    return knowledge;
  }

  /** The number of stated triples. */
  get size(): number {
    return this.store.size;
  }

  get schema(): Schema {
    return this.reasoner.schema;
  }

  add(quads: Quad | Iterable<Quad>): this {
    for (const { subject, predicate, object } of checked(quads)) {
      this.changed(this.store.add(subject, predicate.value, object));
    }
    return this;
  }

  /** Removes triples, whichever graphs they came from. */
  delete(quads: Quad | Iterable<Quad>): this {
    for (const { subject, predicate, object } of checked(quads)) {
      this.changed(this.store.delete(subject, predicate.value, object));
    }
    return this;
  }

  /** Puts these triples in the place of all others. If they cannot be read, nothing changes. */
  replace(quads: Iterable<Quad>): this {
    this.store = new Knowledge(quads).store;
    this.version++;
    this.forgetSchema();
    return this;
  }

  /** Visits the stated triples. */
  forEach(visit: (subject: Term, property: string, object: Term) => void): void {
    for (const property of this.store.properties()) {
      this.store.edges(property)?.forEach((subject, object) => void visit(subject.term, property, object.term));
    }
  }

  classesOf(types: EventTypes, properties: readonly string[]): readonly string[] {
    return this.schema.classesOf(types, properties);
  }

  followerFor(path: Path): (node: Scalar, step: number) => Value {
    let follower = new Follower(this.reasoner, path);
    let seen = this.version;
    return (node, step) => {
      if (seen !== this.version) {
        follower = new Follower(this.reasoner, path);
        seen = this.version;
      }
      return follower.follow(node, step);
    };
  }

  queryFor(plan: LookupPlan, prefixes: ProgramPlan['prefixes']): Ask {
    const ask = this.lookups.get(plan) ?? this.newLookup(plan, prefixes);
    this.lookups.set(plan, ask);
    return ask;
  }

  private newLookup(plan: LookupPlan, prefixes: ProgramPlan['prefixes']): Ask {
    const oxigraph = this.options.oxigraph ?? requireOxigraph();
    if (oxigraph === null) {
      throw new Error(
        `LOOKUP ${plan.name} needs the package oxigraph, which a browser or a bundled program cannot load by itself. ` +
          `Import it, and start with new Knowledge(quads, { oxigraph }); see "Browsers and bundles" in docs/knowledge.md`,
      );
    }
    const query = new Query(plan, prefixes, oxigraph);
    const lookup = new Lookup(query, () => this.mirror(query.readsAnyProperty, oxigraph));
    let seen = this.version;
    return (...args) => {
      if (seen !== this.version) {
        lookup.forget();
        seen = this.version;
      }
      return args.length === 1 ? lookup.askOne(args[0]) : lookup.ask(args);
    };
  }

  private get reasoner(): Reasoner {
    this.currentReasoner ??= new Reasoner(this.store);
    return this.currentReasoner;
  }

  private mirror(whole: boolean, oxigraph: Oxigraph): Mirror {
    let mirror = this.mirrors.get(whole);
    if (mirror === undefined || mirror.isStale) {
      mirror?.free();
      mirror = new Mirror(this.reasoner, oxigraph, whole);
      this.mirrors.set(whole, mirror);
    }
    return mirror;
  }

  private changed(triple: Triple | null): void {
    if (triple === null) return;
    this.version++;
    const { subject, property, object } = triple;
    if (isSchemaTriple(subject.id, property, object.id) || this.currentReasoner?.schema.sources.has(property)) {
      this.forgetSchema();
    } else if (this.mirrors.size > 0) for (const mirror of this.mirrors.values()) mirror.update(triple);
  }

  private forgetSchema(): void {
    this.schemaVersion++;
    this.currentReasoner = null;
    for (const mirror of this.mirrors.values()) mirror.free();
    this.mirrors.clear();
  }
}

/** Triples about quoted triples are left out: no path or lookup could name them. */
function* checked(quads: Quad | Iterable<Quad>): Iterable<Quad> {
  for (const quad of isIterable(quads) ? quads : [quads]) {
    if (!quad?.subject?.termType || !quad.predicate?.termType || !quad.object?.termType) {
      throw new TypeError('Knowledge takes RDF/JS quads, such as those that the n3 parser makes of Turtle text');
    }
    if (quad.subject.termType !== 'Quad' && quad.object.termType !== 'Quad') yield quad;
  }
}

function isIterable(quads: Quad | Iterable<Quad>): quads is Iterable<Quad> {
  return Symbol.iterator in Object(quads) && !('subject' in Object(quads));
}
