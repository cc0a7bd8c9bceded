// What a phrase's terms mean to the rules, as far as that decides which records are alike and which depend on others.
import { valueOfLiteral } from '../../../values/literal.js';
import { TIMESTAMP_PATH } from '../declared-time.js';
import type { BlankNames } from '../events/blanks.js';
import { hashesOf } from '../events/node-set.js';
import type { Predicates } from '../events/predicates.js';
import type { Phrase, Term } from './phrase.js';

/**
 * What a record does with a node. It reads one if a path goes on there, and claims one about which it says something.
 * The nodes within a named graph are the record's own.
 */
export const [OWN, READ, CLAIMED] = [0, 1, 2];

export interface NodeRole {
  readonly term: Term;
  readonly use: number;
  /** Twice its hole's slot, or -1. */
  readonly hole: number;
  /** The hashes of what goes before the hole. */
  readonly first: number;
  readonly second: number;
}

export interface LiteralRole {
  readonly term: Term;
  readonly hole: number;
  /** Whether it stands under a property that gives times. */
  readonly isTime: boolean;
  /** Whether a path reads it, and its datatype has spellings that are no value, such as NaN. */
  readonly mayBeNull: boolean;
}

export interface Roles {
  /** Those whose identity matters. Other nodes are mere values. */
  readonly nodes: readonly NodeRole[];
  /** Those that may be a time, or null. */
  readonly literals: readonly LiteralRole[];
  /** Whether it leaves a record's events as they are, unless it holds a time. */
  readonly isInert: boolean;
  /** Whether all its predicates and types are constant. */
  readonly isExact: boolean;
  /** Whether it gives a node of the default graph a link backwards, or a class by a range. */
  readonly hasPointers: boolean;
  /** Whether it may say which property gives the times. */
  readonly mayDeclare: boolean;
}

export function rolesOf(phrase: Phrase, predicates: Predicates, blanks: BlankNames): Roles {
  const { terms, triples, open } = phrase;
  const uses = new Map<Term, number>();
  const literals: LiteralRole[] = [];
  let [isInert, hasPointers] = [phrase.ending === ';' && phrase.anonymousCount === 0, false];
  const note = (term: Term, use: number): void => {
    const isNamed = term.kind === 'name' || term.kind === 'label' || (term.kind === 'constant' && term.text !== '');
    if (isNamed) uses.set(term, Math.max(use, uses.get(term) ?? OWN));
  };
  let isExact = true;
  if (open.graph >= 0) note(terms[open.graph], CLAIMED);
  for (const triple of triples) {
    const [graph, object] = [terms[triple.graph], terms[triple.object]];
    const isOuter = graph.kind === 'constant';
    note(graph, CLAIMED);
    note(terms[triple.subject], isOuter ? CLAIMED : OWN);
    isExact &&= terms[triple.predicate].kind === 'constant';
    if (!isExact) continue;
    const predicate = predicates.get(terms[triple.predicate].text);
    const { forward, backward, domains, ranges, leadsToTime, isType } = predicate;
    isExact &&= !isType || object.kind === 'constant';
    isInert &&= forward.length + backward.length + domains.length + ranges.length === 0 && !leadsToTime && !isType;
    if (object.datatype === null) {
      const isClaimed = leadsToTime || backward.length > 0 || object.kind === 'label';
      if (isClaimed || predicate.continues || ranges.length > 0)
        note(object, !isOuter ? OWN : isClaimed ? CLAIMED : READ);
      hasPointers ||= isOuter && backward.length + ranges.length > 0;
    } else if (object.kind !== 'boolean') {
      const isTime = predicate.timeRanks.length > 0;
      const mayBeNull = forward.length > 0 && valueOfLiteral('NaN', object.datatype) === null;
      if (isTime || mayBeNull || object.kind === 'text')
        literals.push({ term: object, hole: 2 * object.slot, isTime, mayBeNull });
    }
  }
  const nodes = Array.from(uses, ([term, use]) => {
    const [first, second] = hashesOf(term.kind === 'label' ? blanks.labelled('') : term.text);
    return { term, use, hole: term.kind === 'constant' ? -1 : 2 * term.slot, first, second };
  });
  const mayDeclare = !isExact || terms.some(({ text }) => text === TIMESTAMP_PATH);
  return { nodes, literals, isInert: isInert && nodes.length === 0, isExact, hasPointers, mayDeclare };
}
