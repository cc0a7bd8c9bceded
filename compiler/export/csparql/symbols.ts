import { type Name, type Step, termOf } from '../../../values/name.js';
import type { ProgramPlan } from '../../plan.js';

const STANDARD = {
  f: 'http://larkc.eu/csparql/sparql/jena/ext#',
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  xsd: 'http://www.w3.org/2001/XMLSchema#',
};

/** The C-SPARQL engine's parser finds its keywords at the end of any word, as in `?task`. */
const KEYWORD_ENDING = /(?:prefix|base|select|describe|add|ask|construct|stream|as|named|step|tumbling|triples)$/i;
const PLAIN_NAME = /^[a-z]\w*$/i;

/** Always an error, which is SPARQL's way to say null. */
export const NULL = 'COALESCE()';

/** The variables and prefixes of one rule's queries. Nothing that a user wrote reaches a query but through here. */
export class Symbols {
  /** Whether a name had no namespace. */
  hasBareNames = false;
  private readonly variables = new Map<string, string>();
  private readonly taken = new Set<string>();
  private readonly namespaces: ReadonlyMap<string, string>;
  private readonly usedPrefixes = new Set<string>();

  constructor(
    prefixes: ProgramPlan['prefixes'],
    private readonly iriOfTerm: (term: string) => string,
  ) {
    const usable = prefixes.filter(({ prefix }) => prefix === '' || PLAIN_NAME.test(prefix));
    const own = usable.map(({ prefix, iri }): [string, string] => [prefix, iri]);
    this.namespaces = new Map([['', iriOfTerm('')], ...own, ...Object.entries(STANDARD)]);
  }

  /** The same variable for the same key, named after the words as nearly as can be. */
  variable(key: string, ...words: string[]): string {
    let variable = this.variables.get(key);
    if (variable === undefined) {
      const stem = `?${words.join('_').replace(/\W+/g, '_')}`;
      variable = stem;
      for (let n = 2; this.taken.has(variable) || KEYWORD_ENDING.test(variable); n++) variable = stem + n;
      this.taken.add(variable);
      this.variables.set(key, variable);
    }
    return variable;
  }

  name(name: Name): string {
    this.hasBareNames ||= name.iri === null;
    return this.iri(termOf(name));
  }

  path(steps: readonly Step[]): string {
    return steps.map(({ name, inverse }) => (inverse ? '^' : '') + this.name(name)).join('/');
  }

  iri(term: string): string {
    const iri = this.iriOfTerm(term);
    for (const [prefix, namespace] of this.namespaces) {
      const local = iri.slice(namespace.length);
      if (iri.startsWith(namespace) && PLAIN_NAME.test(local) && !KEYWORD_ENDING.test(local)) {
        this.usedPrefixes.add(prefix);
        return `${prefix}:${local}`;
      }
    }
    return `<${iri}>`;
  }

  standard(prefix: keyof typeof STANDARD, local: string): string {
    this.usedPrefixes.add(prefix);
    return `${prefix}:${local}`;
  }

  /** Declares the prefixes used so far. */
  prologue(): string[] {
    return [...this.usedPrefixes].sort().map((prefix) => `PREFIX ${prefix}: <${this.namespaces.get(prefix)}>`);
  }
}

/** Letters and digits are all that a registered query's name may have. */
export function queryName(text: string): string {
  const name = text.normalize('NFD').replace(/[^a-z\d]/gi, '') || 'Rule';
  return KEYWORD_ENDING.test(name) ? `${name}1` : name;
}
