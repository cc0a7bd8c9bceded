// Subset construction and minimisation in one pass. A pattern has no loops, so two states are equal exactly if they
// accept alike and their labels lead to equal states.
import type { Alphabet } from './alphabet.js';
import type { Position } from './positions.js';

export interface MinimalState {
  readonly next: ReadonlyMap<string, MinimalState>;
  /** Greater than that of any state that it leads to. */
  readonly height: number;
  readonly index: number;
}

/** The start first, and each state before those that it leads to. Null if it takes more than `limit` subsets. */
export function minimise(alphabet: Alphabet, start: Position, limit: number): MinimalState[] | null {
  const bySubset = new Map<string, MinimalState>();
  const byFuture = new Map<string, MinimalState>();

  const stateOf = (subset: readonly Position[]): MinimalState | null => {
    const name = distinct(subset.map(({ index }) => index)).join();
    const known = bySubset.get(name);
    if (known || bySubset.size > limit) return known ?? null;
    const exits = subset.flatMap((position) => position.exits);
    const next = new Map<string, MinimalState>();
    for (const label of new Set(exits.map((exit) => exit.label))) {
      const target = stateOf([...new Set(exits.flatMap((exit) => (exit.label === label ? exit.to : [])))]);
      if (!target) return null;
      next.set(label, target);
    }
    const future = JSON.stringify([
      distinct(subset.flatMap(({ rest, pending }) => (rest === 0n ? alphabet.likenessOf(pending) : []))),
      distinct(Array.from(next, ([label, { index }]) => `${label} ${index}`)),
    ]);
    const height = Math.max(0, ...Array.from(next.values(), (target) => target.height + 1));
    const state = byFuture.get(future) ?? { next, height, index: byFuture.size };
    byFuture.set(future, state);
    bySubset.set(name, state);
    return state;
  };

  return stateOf([start]) && [...byFuture.values()].sort((a, b) => b.height - a.height);
}

function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Set(items)].sort();
}
