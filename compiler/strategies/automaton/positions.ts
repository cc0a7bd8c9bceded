// The automaton before minimisation: one transition for each slot that can be bound next.
import type { Check } from '../../plan.js';
import type { Alphabet } from './alphabet.js';
import type { Progress, SlotSet } from './progress.js';

export interface Exit {
  readonly slot: number;
  readonly label: string;
  readonly guards: readonly Check[];
  readonly gaps: readonly number[];
  readonly to: Position;
}

export interface Position {
  /** Its place in the order of discovery. */
  readonly index: number;
  readonly rest: SlotSet;
  /** The gaps that are in use and have not ended. At a whole match, it waits for these. */
  readonly pending: readonly number[];
  readonly exits: Exit[];
}

export interface Exploration {
  /** Nearest to the start first. */
  readonly positions: readonly Position[];
  readonly isComplete: boolean;
}

/** Goes out from the start, so nothing unreachable is built. Without `byBranch`, each gap counts as in use. */
export function explore(alphabet: Alphabet, progress: Progress, limit: number, byBranch: boolean): Exploration {
  const { gaps } = alphabet.plan;
  const known = new Map<string, Position>();
  const positionAt = (rest: SlotSet, inUse: readonly number[]): Position | undefined => {
    const pending = inUse.filter((gap) => alphabet.isAhead(gap, rest));
    const name = `${rest.toString(32)} ${pending}`;
    if (!known.has(name) && known.size < limit) known.set(name, { index: known.size, rest, pending, exits: [] });
    return known.get(name);
  };
  positionAt(
    progress.start,
    gaps.flatMap(({ scope }, gap) => (byBranch && scope ? [] : gap)),
  );
  let isComplete = true;
  for (const { rest, pending, exits } of known.values()) {
    for (const move of progress.movesFrom(rest)) {
      const { slot } = move;
      const inUse = gaps.flatMap(({ scope }, gap) => (pending.includes(gap) || scope?.includes(slot) ? gap : []));
      const to = positionAt(move.rest, inUse);
      if (!to) {
        isComplete = false;
        continue;
      }
      const ended = alphabet.gapsEndedBy(slot, rest).filter((gap) => inUse.includes(gap));
      const guards = alphabet.guardsAt(move);
      exits.push({ slot, label: alphabet.labelOf(slot, guards, ended), guards, gaps: ended, to });
    }
  }
  return { positions: [...known.values()], isComplete };
}
