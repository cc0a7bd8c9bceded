import type { LookupPlan, ProgramPlan } from '../../../compiler/plan.js';
import { TYPE } from '../vocabulary.js';
import { findFault, prologueOf } from './check.js';
import { type Group, groupsToBind } from './groups.js';
import { newStore, type Oxigraph, type Results, type SparqlStore, select } from './oxigraph.js';
import { dataTokens, isWord, type Token, tokenise, variableOf } from './tokens.js';

/** A property that a triple pattern names. */
export interface Predicate {
  readonly iri: string;
  readonly token: Token;
  /** It is followed by `*` or `+`. */
  readonly isRepeated: boolean;
  /** For `a Class` with just one class, named by its IRI: that class. */
  readonly type: string | null;
  /** The variable that stands as its object. */
  readonly object: string | null;
}

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const PROBE = '<urn:probe>';

/** A `LOOKUP`'s query, checked, with the places where it reads the knowledge and takes its arguments. */
export class Query {
  readonly predicates: readonly Predicate[];
  /** The IRIs in it. */
  readonly constants: ReadonlySet<string>;
  /** It has a variable or a negated set as a predicate. */
  readonly readsAnyProperty: boolean;
  /** It may have a path of no steps, which leads from a node to itself. */
  readonly mayStandStill: boolean;
  private readonly prologue: string;
  private readonly groups: readonly Group[];

  constructor(
    readonly plan: LookupPlan,
    prefixes: ProgramPlan['prefixes'],
    oxigraph: Oxigraph,
  ) {
    this.prologue = prologueOf(prefixes);
    const fault = findFault(plan, this.prologue, oxigraph);
    if (fault !== null) throw new SyntaxError(fault.message);
    const tokens = tokenise(plan.query);
    const empty = newStore(oxigraph);
    const iris = this.resolve(tokens, empty);
    // `|` is valid in a property path alone, so the parser can tell whether a token stands in one.
    const isInPath = (token: Token): boolean => {
      const text = `${PROBE}|${token.kind === 'variable' ? PROBE : token.text}`;
      return attempt(empty, this.edited([{ ...token, text }])) !== null;
    };
    const data = dataTokens(tokens);
    const inPath = tokens.map(
      (token) => !data.has(token) && (iris.has(token) || /^[!?$]/.test(token.text)) && isInPath(token),
    );
    this.predicates = tokens.flatMap((_, index) => (inPath[index] ? predicateAt(tokens, index, iris) : []));
    this.readsAnyProperty = tokens.some((token, index) => inPath[index] && !iris.has(token));
    this.constants = new Set(iris.values());
    this.mayStandStill = tokens.some(({ text }, index) => '*?'.includes(text) && tokens[index - 1]?.text !== '(');
    this.groups = groupsToBind(tokens, plan.parameters);
    empty.free();
  }

  /** The query with `bind(parameter)` at the start of its groups, and with `widen(predicate)` for each predicate. */
  text(bind: (parameter: string) => string, widen: (predicate: Predicate) => string): string {
    const bindings = this.groups.flatMap(({ open, close, isSubquery, parameters }): Edit[] => [
      { ...open, text: `{ ${parameters.map(bind).join(' ')} ${isSubquery ? '{' : ''}` },
      { ...close, text: isSubquery ? '} }' : '}' },
    ]);
    return this.edited([...bindings, ...this.predicates.map((each) => ({ ...each.token, text: widen(each) }))]);
  }

  private edited(edits: readonly Edit[]): string {
    let text = this.prologue;
    let copied = 0;
    for (const edit of edits.toSorted((left, right) => left.start - right.start)) {
      text += this.plan.query.slice(copied, edit.start) + edit.text;
      copied = edit.end;
    }
    return text + this.plan.query.slice(copied);
  }

  /** Lets oxigraph expand prefixed names and relative IRIs, under the query's own declarations. */
  private resolve(tokens: readonly Token[], store: SparqlStore): Map<Token, string> {
    const form = tokens.findIndex((token) => isWord(token, 'SELECT'));
    const declarations = this.prologue + this.plan.query.slice(0, tokens[form].start);
    const iris = new Map<Token, string>();
    for (const token of tokens.slice(form)) {
      const results = token.kind === 'iri' && attempt(store, `${declarations} SELECT (${token.text} AS ?iri) {}`);
      if (results) iris.set(token, results.results.bindings[0].iri.value);
      else if (token.text === 'a') iris.set(token, TYPE);
    }
    return iris;
  }
}

function attempt(store: SparqlStore, query: string): Results | null {
  try {
    return select(store, query);
  } catch {
    return null;
  }
}

function predicateAt(tokens: readonly Token[], index: number, iris: ReadonlyMap<Token, string>): Predicate[] {
  const [before, token, next, afterNext] = tokens.slice(index - 1, index + 3);
  const iri = iris.get(token);
  if (iri === undefined) return [];
  const hasOneClass = iri === TYPE && before.text !== '^' && afterNext?.text !== ',';
  const type = hasOneClass ? (iris.get(next) ?? null) : null;
  return [{ iri, token, isRepeated: '*+'.includes(next.text), type, object: variableOf(next) }];
}
