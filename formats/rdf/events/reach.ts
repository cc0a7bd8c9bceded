// Which triples the rules can reach, as plain data, so that worker threads can drop all others.

import type { Implications, Link } from '../../../runtime/knowledge/schema.js';
import type { KnowledgeSource } from '../../../runtime/knowledge/source.js';
import { isLinks, isLiterals, isWholeEvent, partsOfLinks } from '../../../values/evidence.js';
import type { Name, Path, Step } from '../../../values/name.js';

export interface ReachOptions {
  readonly needs: { readonly paths: readonly Path[] };
  readonly knowledge?: KnowledgeSource;
  /** The property or path that holds an event's time. */
  readonly timePath?: readonly Step[];
}

/** A step of one or more paths, with the predicates that feed it. */
export interface ReachStep {
  /** Predicates that lead from their subject to their object. */
  readonly forward: readonly Name[];
  /** Predicates that lead from their object to their subject. */
  readonly backward: readonly Name[];
  /** `x.type` is an event's own type unless it has such a property, which `rdf:type` therefore is not. */
  readonly skipsRdfType: boolean;
  /** A step for each transitive property that feeds it. Any chain of one of those feeds it too. */
  readonly chains: readonly number[];
  /** Whether it is one of those. */
  readonly isChain: boolean;
  /** Whether it gives literals as they were written, in place of their values. */
  readonly givesLiterals?: true;
  /** Whether a path goes on after it. */
  continues: boolean;
}

export interface Reach {
  readonly steps: readonly ReachStep[];
  /** By a path's id, its steps as indexes into `steps`. */
  readonly routes: readonly (readonly number[])[];
  /** The chosen time: the steps to the node that has it, and the predicates that then give it. */
  readonly timeRoute: readonly number[];
  readonly timeNames: readonly Name[];
  /** The step under which all triples are kept, if rules want whole events. Else -1. */
  readonly wholeStep: number;
  /** What the schema says of its properties. */
  readonly implications: ReadonlyMap<string, Implications>;
}

export function reachOf({ needs, knowledge, timePath = [] }: ReachOptions): Reach {
  const steps: ReachStep[] = [];
  const indexes = new Map<string, number>();

  const feedersOf = (links: readonly Link[], step?: Step): Pick<ReachStep, 'forward' | 'backward'> => {
    const names = (inverse: boolean): Name[] => [
      ...(step?.inverse === inverse ? [step.name] : []),
      ...links.filter((link) => link.inverse === inverse).map(({ property: iri }) => ({ text: iri, iri, bare: null })),
    ];
    return { forward: names(false), backward: names(true) };
  };

  const addChain = (links: readonly Link[]): number =>
    steps.push({ ...feedersOf(links), skipsRdfType: false, chains: [], isChain: true, continues: true }) - 1;

  const addStep = (step: Step, skipsRdfType: boolean): number => {
    const { links = [], chains = [] } = knowledge?.schema.derive(step) ?? {};
    const feeders = feedersOf(links, step);
    return steps.push({ ...feeders, skipsRdfType, chains: chains.map(addChain), isChain: false, continues: false }) - 1;
  };

  const indexOf = ({ name, inverse }: Step, isFirst: boolean, continues: boolean): number => {
    const skipsRdfType = isFirst && !continues && !inverse && name.bare === 'type';
    const key = JSON.stringify([name.iri, name.bare, inverse, skipsRdfType]);
    const index = indexes.get(key) ?? addStep({ name, inverse }, skipsRdfType);
    indexes.set(key, index);
    steps[index].continues ||= continues;
    return index;
  };

  const routes: number[][] = [];
  for (const path of needs.paths) {
    const own = isLiterals(path) ? path.steps.slice(1) : isLinks(path) ? partsOfLinks(path).flat() : path.steps;
    const route = own.map((step, at) => indexOf(step, at === 0, at < own.length - 1));
    if (isLiterals(path)) {
      const last = steps[route.pop() as number];
      route.push(steps.push({ ...last, backward: [], chains: [], continues: false, givesLiterals: true }) - 1);
    }
    routes[path.id] = route;
  }
  const whole = needs.paths.find(isWholeEvent);
  return {
    steps,
    routes,
    wholeStep: whole ? routes[whole.id][0] : -1,
    timeRoute: timePath.slice(0, -1).map((step) => indexOf(step, false, true)),
    timeNames: timePath
      .slice(-1)
      .flatMap((step) => feedersOf(knowledge?.schema.derive(step).links ?? [], step).forward),
    implications: knowledge?.schema.implications() ?? new Map(),
  };
}
