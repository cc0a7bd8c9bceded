// What one rule wants of one kind of event.
import { type Guard, guardOf, guardsOfType, mostSelective } from '../../compiler/analysis/guards.js';
import { typeTestOf } from '../../compiler/analysis/type-tests.js';
import type { EventAccess } from '../../compiler/emit/arrival.js';
import type { TypeSet } from '../../compiler/plan.js';
import type { RunningRule } from '../rules/rule.js';

export class Subscriber {
  isBehindIndex = false;

  constructor(
    readonly rule: RunningRule,
    readonly leaves: readonly number[],
    /** An event that matters to it meets one of these. Null if any event may. */
    readonly guards: readonly Guard[] | null,
    /** Whether its guards also keep out events of its types, by its filters. */
    private readonly isFiltered: boolean,
    /** Whether its `LATEST` or `UNTIL` reads these events. */
    readonly listens: boolean,
  ) {}

  /** If so, it does not see all events of its types, and the route counts those without a partition for it. */
  get missesEvents(): boolean {
    return this.isBehindIndex && this.isFiltered;
  }
}

export function subscribe(rule: RunningRule, access: EventAccess): Subscriber[] {
  const { plan } = rule;
  const leaves = rule.leavesFor(access);
  const clauses = [...plan.latest, plan.once?.until].flatMap((clause) =>
    clause && access.is(clause.types) ? clause : [],
  );
  if (leaves.length + clauses.length === 0) return [];
  const byType = ({ types }: { readonly types: TypeSet }): readonly Guard[] | null => {
    const test = typeTestOf(types, (set) => access.is(set));
    return typeof test === 'boolean' ? null : guardsOfType(test);
  };
  let isFiltered = false;
  const byLeaf = leaves.map((leaf) => {
    const ofType = byType(plan.leaves[leaf]);
    // A counted window counts the events that a filter refuses too.
    const ofFilter = rule.ordinals === null ? guardOf(plan.leaves[leaf]) : null;
    const best = mostSelective([ofType, ofFilter && [ofFilter]].filter((way) => way !== null));
    isFiltered ||= best !== ofType;
    return best;
  });
  const guards = [...byLeaf, ...clauses.map(byType)];
  const isGuarded = guards.every((way) => way !== null);
  return [new Subscriber(rule, leaves, isGuarded ? guards.flat() : null, isFiltered, clauses.length > 0)];
}
