// Finds the names that rules use and an input never had: the commonest reason why a rule stays silent.
import type { ProgramPlan } from '../compiler/plan.js';
import { closest } from '../grammar/suggest.js';
import { localName, matchesTerm, type Name, termOf } from '../values/name.js';
import type { ReadOptions, Vocabulary } from './reader.js';
import { MAX_VOCABULARY } from './reader.js';

export interface AbsentName {
  readonly kind: 'type' | 'property';
  readonly name: Name;
  /** The most similar name that the input did have. */
  readonly closest: string | undefined;
}

const OWN_FIELDS = ['id', 'type', 'time'];

export function absentNames(
  plan: ProgramPlan,
  { needs, knowledge }: Pick<ReadOptions, 'needs' | 'knowledge'>,
  seen: Vocabulary,
): AbsentName[] {
  const made = plan.rules.flatMap((rule) => rule.actions).filter((action) => action.kind === 'new');
  const types = [...seen.types, ...made.map(({ target }) => termOf(target))];
  const properties = [
    ...seen.properties,
    ...made.flatMap(({ values }) => values.map(({ property }) => termOf(property))),
  ];
  const isSeen = (iri: string): boolean => properties.includes(iri) || properties.includes(localName(iri));
  const ranges = properties.flatMap((property) => [
    ...(knowledge?.schema.domainsOf({ property, inverse: true }) ?? []),
  ]);
  const classes = knowledge?.classesOf([...types, ...ranges], properties) ?? types;
  // With knowledge, a path's later steps need not be in the input.
  const steps = needs.paths.flatMap(({ steps }) => (knowledge ? steps.slice(0, 1) : steps));
  const unexplained = steps
    .filter((step) => !knowledge?.schema.derive(step).links.some(({ property }) => isSeen(property)))
    .map(({ name }) => name)
    .filter((name) => !OWN_FIELDS.includes(name.text));
  return [
    ...(seen.types.size < MAX_VOCABULARY ? absentFrom('type', needs.types, classes) : []),
    ...(seen.properties.size < MAX_VOCABULARY ? absentFrom('property', unexplained, properties) : []),
  ];
}

function absentFrom(kind: AbsentName['kind'], names: readonly Name[], terms: readonly string[]): AbsentName[] {
  const byLocalName = new Map<string, string[]>();
  for (const term of new Set(terms))
    byLocalName.set(localName(term), [...(byLocalName.get(localName(term)) ?? []), term]);
  const distinct = new Map(names.map((name) => [name.text, name]));
  return [...distinct.values()].flatMap((name) => {
    const locals = [name.iri, name.bare].flatMap((term) => (term === null ? [] : localName(term)));
    if (locals.some((local) => byLocalName.get(local)?.some((term) => matchesTerm(name, term)))) return [];
    const near = closest(locals[0], byLocalName.keys());
    // A name with an IRI may have the wrong namespace, so the whole term is shown.
    return { kind, name, closest: near === undefined || name.iri === null ? near : byLocalName.get(near)?.[0] };
  });
}
