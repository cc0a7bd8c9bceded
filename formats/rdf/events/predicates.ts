import { localName, matchesTerm, type Name } from '../../../values/name.js';
import type { Reach } from './reach.js';
import { termOfIri } from './terms.js';
import { RDF_TYPE } from './triple.js';

export const GENERATED_AT_TIME = 'http://www.w3.org/ns/prov#generatedAtTime';

/** The properties that give a node its time, as IRIs or local names, in the order in which they are tried. */
const TIME_PROPERTIES = [
  'http://www.w3.org/ns/sosa/resultTime',
  GENERATED_AT_TIME,
  'http://www.w3.org/ns/prov#atTime',
  'https://saref.etsi.org/core/hasTimestamp',
  'timestamp',
  'time',
  'samplingTime',
];

/** The rank of the time that the user chose. The properties above follow it. */
export const CHOSEN_TIME = 0;
export const TIME_RANKS = TIME_PROPERTIES.length + 1;

const MAX_CACHED = 10_000;

/** What a predicate means to the rules. */
export interface Predicate {
  readonly iri: string;
  readonly isType: boolean;
  /** The classes that the schema gives its subject and its object. */
  readonly domains: readonly string[];
  readonly ranges: readonly string[];
  /** Whether it feeds a transitive property that a path reads. */
  readonly isChained: boolean;
  /** The steps that it feeds from subject to object, and those from object to subject. */
  readonly forward: readonly number[];
  readonly backward: readonly number[];
  /** Whether a path goes on from its object. */
  readonly continues: boolean;
  /** The steps that paths take next, from the node that it leads to. */
  readonly nextSteps: readonly number[];
  /** Whether a path takes it after its first step. */
  readonly feedsLaterStep: boolean;
  /** The ranks at which it gives a time. */
  readonly timeRanks: readonly number[];
  /** Whether a node that it points to is a time, or lies on the way to one. */
  readonly leadsToTime: boolean;
  /** Whether its subject has a time through it. */
  readonly givesTime: boolean;
  /** The predicate that came after it last time. Streams repeat their order, so this saves hashing most of them. */
  next: Predicate | null;
}

/** Resolves each predicate once. */
export class Predicates {
  /** The property that the input has declared for its times. */
  declaredTime: string | undefined;
  private readonly byIri = new Map<string, Predicate>();
  private last: Predicate | null = null;

  constructor(
    public reach: Reach,
    private readonly onProperty: (term: string) => void = () => {},
  ) {}

  get(iri: string): Predicate {
    const { last } = this;
    const predicate = last?.next?.iri === iri ? last.next : (this.byIri.get(iri) ?? this.add(structuredClone(iri)));
    if (last !== null) last.next = predicate;
    this.last = predicate;
    return predicate;
  }

  /** From now on, this property gives the time. */
  chooseTime(iri: string): void {
    this.declaredTime = iri;
    this.reach = { ...this.reach, timeNames: [{ text: iri, iri, bare: null }] };
    this.byIri.clear();
    this.last = null;
  }

  private add(iri: string): Predicate {
    if (this.byIri.size === MAX_CACHED) this.byIri.clear();
    const predicate = resolve(iri, this.reach);
    this.byIri.set(iri, predicate);
    this.onProperty(termOfIri(iri));
    return predicate;
  }
}

function resolve(iri: string, { steps, routes, timeRoute, timeNames, implications }: Reach): Predicate {
  const term = termOfIri(iri);
  const { superproperties = [iri], domains = [], ranges = [] } = implications.get(iri) ?? {};
  const isType = superproperties.includes(RDF_TYPE);
  const isIn = (names: readonly Name[]): boolean => names.some((name) => matchesTerm(name, term));
  const forward = steps.flatMap((step, at) =>
    isIn(step.forward) && !(iri === RDF_TYPE && step.skipsRdfType) ? [at] : [],
  );
  const backward = steps.flatMap((step, at) => (isIn(step.backward) ? [at] : []));
  const isChosen = isIn(timeNames);
  const names = superproperties.flatMap((property) => [property, localName(property)]);
  const rank = TIME_PROPERTIES.findIndex((property) => names.includes(property)) + 1;
  const timeRanks = [...(isChosen ? [CHOSEN_TIME] : []), ...(rank > 0 ? [rank] : [])];
  const fed = [...forward, ...backward];
  const feeds = (step: number): boolean =>
    fed.includes(step) || steps[step].chains.some((chain) => fed.includes(chain));
  const nextSteps = routes.flatMap((route) => route.filter((_, at) => at > 0 && feeds(route[at - 1])));
  return {
    iri,
    isType,
    domains,
    ranges,
    isChained: fed.some((step) => steps[step].isChain),
    forward,
    backward,
    continues: forward.some((step) => steps[step].continues),
    nextSteps: [...new Set([...nextSteps, ...fed.filter((step) => steps[step].isChain)])],
    feedsLaterStep: forward.some((step) => steps[step].isChain || routes.some((route) => route.includes(step, 1))),
    timeRanks,
    leadsToTime: timeRanks.length > 0 || forward.some((step) => timeRoute.includes(step)),
    givesTime: rank > 0 || (timeRoute.length === 0 ? isChosen : forward.includes(timeRoute[0])),
    next: null,
  };
}
