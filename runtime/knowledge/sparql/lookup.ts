import { Iri, type Scalar, type Value } from '../../../values/value.js';
import { Answers } from '../answers.js';
import { distinctValue, type Vertex } from '../triples.js';
import type { Mirror } from './mirror.js';
import type { Query } from './query.js';
import { type PlainTerm, plainTerm, scalarOfResult, serialise, termOfScalar } from './terms.js';

/** Runs one `LOOKUP`, and remembers its answers. */
export class Lookup {
  private readonly answers = new Answers();

  constructor(
    private readonly query: Query,
    private readonly mirror: () => Mirror,
  ) {
    // Loading now keeps its time, and any refusal, away from the first event.
    const loading = mirror();
    for (const predicate of query.predicates) loading.provide(predicate);
  }

  ask(args: readonly Scalar[]): Value {
    const known = this.answers.get(args);
    return known === undefined ? this.answers.set(args, this.run(args)) : known;
  }

  /** The same, without the cost of a list. */
  askOne(only: Scalar): Value {
    const known = this.answers.getOne(only);
    return known === undefined ? this.ask([only]) : known;
  }

  forget(): void {
    this.answers.clear();
  }

  private run(args: readonly Scalar[]): Value {
    const mirror = this.mirror();
    const { parameters } = this.query.plan;
    if (this.query.mayStandStill) {
      for (const value of [...args, ...this.query.constants]) {
        const node = mirror.reasoner.store.nodeOf(value);
        if (node) mirror.introduce(node);
      }
    }
    const { head, results } = mirror.select(
      this.query.text(
        (parameter) =>
          bindingOf(parameter, this.termsFor(parameter, args[parameters.indexOf(parameter)], mirror), mirror),
        (predicate) => mirror.provide(predicate),
      ),
    );
    const [variable] = head.vars;
    return distinctValue(
      results.bindings.map((row) => (Object.hasOwn(row, variable) ? scalarOfResult(row[variable]) : null)),
    );
  }

  /**
   * A triple pattern matches terms, not values. So where the parameter is an object, the argument goes in as that
   * property spells it: 4 as `4.0` or `"4"`, "Golf" as `"Golf"@de`. Elsewhere a string is the node that has its text.
   */
  private termsFor(parameter: string, value: Scalar, { reasoner, oxigraph }: Mirror): PlainTerm[] {
    const links = this.query.predicates
      .filter(({ object }) => object === parameter)
      .flatMap(({ iri }) => reasoner.schema.deriveLink({ property: iri, inverse: true }).links);
    const isObject = (vertex: Vertex): boolean =>
      links.some(({ property, inverse }) => reasoner.store.edges(property, inverse)?.hasKey(vertex));
    const spellings = links.length > 0 && !(value instanceof Iri) ? reasoner.store.equalTo(value).filter(isObject) : [];
    if (spellings.length > 0) return spellings.map(({ term }) => plainTerm(term, oxigraph));
    const isNode = typeof value === 'string' && (reasoner.store.node(value) || this.query.constants.has(value));
    return [termOfScalar(isNode ? new Iri(value) : value, oxigraph)];
  }
}

function bindingOf(parameter: string, terms: readonly PlainTerm[], mirror: Mirror): string {
  const blank = terms.find((term) => term.termType === 'BlankNode');
  if (blank) return mirror.bindBlank(parameter, blank);
  const values = `VALUES ?${parameter} { ${terms.map(serialise).join(' ')} }`;
  // Oxigraph takes some spellings, such as 4 and 04, for one term, which must not count twice.
  return terms.length === 1 ? values : `{ SELECT DISTINCT ?${parameter} { ${values} } }`;
}
