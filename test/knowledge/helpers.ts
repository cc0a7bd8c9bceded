import { Parser } from 'n3';
import { Knowledge } from '../../index.js';
import { NAMESPACES } from '../../runtime/knowledge/vocabulary.js';
import type { Path } from '../../values/name.js';
import { Iri, type Scalar, type Value } from '../../values/value.js';

export const EX = 'http://example.org/';

export const PREFIXES = Object.entries({ ...NAMESPACES, '': EX })
  .map(([prefix, iri]) => `@prefix ${prefix}: <${iri}> .`)
  .join(' ');

export const turtle = (text: string) => new Parser({ blankNodePrefix: '' }).parse(`${PREFIXES} ${text}`);

export const knowledgeOf = (text: string) => new Knowledge(turtle(text));

export const iri = (local: string) => new Iri(EX + local);

/** Steps are bare names, with `^` in front for an inverse one. */
export function pathOf(text: string): Path {
  const steps = text.split('.').map((step) => {
    const bare = step.replace('^', '');
    return { name: { text: bare, iri: null, bare }, inverse: step.startsWith('^') };
  });
  return { id: 0, text, steps };
}

/** As a sorted list, in which a node is `:local`. */
export function listed(value: Value) {
  const values = value === null ? [] : ([value].flat() as Scalar[]);
  return values.map((each) => (each instanceof Iri ? each.text.replace(EX, ':') : each)).sort();
}

export const follow = (knowledge: Knowledge, start: Scalar, path: string) =>
  listed(knowledge.followerFor(pathOf(path))(start, 0));

/** The arguments are `?x` and `?y`. */
export function lookupOf(knowledge: Knowledge, query: string, arity = 1) {
  const plan = { name: 'q', parameters: ['x', 'y'].slice(0, arity), query, span: { start: 0, end: 0 } };
  const ask = knowledge.queryFor(plan, [{ prefix: '', iri: EX }]);
  return (...args: Scalar[]) => listed(ask(...args));
}
