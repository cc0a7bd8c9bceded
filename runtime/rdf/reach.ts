// Which triples the rules can reach, as plain data, so that worker threads can drop all others.
import type { ProgramPlan } from '../../compiler/plan.js';
import type { Name, Path, Step } from '../../values/name.js';
import type { KnowledgeSource } from '../knowledge/source.js';
import { parseTimePath } from './time-path.js';

export interface ReachOptions {
  readonly needs: { readonly paths: readonly Path[] };
  readonly prefixes?: ProgramPlan['prefixes'];
  readonly knowledge?: KnowledgeSource;
  /** The property or path that holds an event's time. */
  readonly time?: string;
}

/** A step of one or more paths, with the predicates that feed it. */
export interface ReachStep {
  /** Predicates that lead from their subject to their object. */
  readonly forward: readonly Name[];
  /** Predicates that lead from their object to their subject. */
  readonly backward: readonly Name[];
  /** `x.type` is an event's own type unless it has such a property, which `rdf:type` therefore is not. */
  readonly skipsRdfType: boolean;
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
}

export function reachOf({ needs, prefixes = [], knowledge, time }: ReachOptions): Reach {
  const steps: ReachStep[] = [];
  const indexes = new Map<string, number>();

  const namesOf = (name: Name): Name[] => [
    name,
    ...(knowledge?.subpropertiesOf(name) ?? []).map((iri) => ({ text: iri, iri, bare: null })),
  ];

  const indexOf = ({ name, inverse }: Step, isFirst: boolean, continues: boolean): number => {
    const skipsRdfType = isFirst && !continues && !inverse && name.bare === 'type';
    const key = JSON.stringify([name.iri, name.bare, inverse, skipsRdfType]);
    const index = indexes.get(key) ?? steps.length;
    indexes.set(key, index);
    steps[index] ??= {
      forward: inverse ? [] : namesOf(name),
      backward: inverse ? namesOf(name) : [],
      skipsRdfType,
      continues,
    };
    steps[index].continues ||= continues;
    return index;
  };

  const routes: number[][] = [];
  for (const path of needs.paths) {
    routes[path.id] = path.steps.map((step, at) => indexOf(step, at === 0, at < path.steps.length - 1));
  }
  const timePath = time === undefined ? [] : parseTimePath(time, prefixes);
  return {
    steps,
    routes,
    timeRoute: timePath.slice(0, -1).map((step) => indexOf(step, false, true)),
    timeNames: timePath.slice(-1).flatMap((step) => namesOf(step.name)),
  };
}
