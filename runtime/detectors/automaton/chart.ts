// An automaton as the detector uses it: the tracks that nodes are kept on, and the ways that lead along them.

import { slotsOf } from '../../../compiler/analysis/walk.js';
import type { Alphabet } from '../../../compiler/strategies/automaton/alphabet.js';
import { Progress, type SlotSet, slotSet } from '../../../compiler/strategies/automaton/progress.js';
import { type Automaton, type Binding, lazyStateId } from '../../../compiler/strategies/automaton.js';
import { NodeList } from './graph.js';

/** A transition. In a lazy automaton, all the transitions that take the same events share one track. */
export interface Track {
  readonly index: number;
  readonly slots: readonly number[];
  readonly leaves: readonly number[];
  /** The tracks into its source state. None if it leaves the start, or is shared. */
  readonly sources: readonly number[];
  /** The tracks out of its target state. */
  readonly successors: readonly number[];
  /** The gaps that end the runs in its target state. */
  readonly cutBy: readonly number[];
  readonly isGuarded: boolean;
  /** Its node completes runs that are read off at once, so all keys use this one list, for one node at a time. */
  readonly arrival: NodeList | null;
}

/** A place in the pattern. */
export type Place = number | SlotSet;

export interface Way {
  readonly slot: number;
  readonly track: Track;
  readonly to: Place;
  /** The slots that may be bound further on. None at the end of a match. */
  readonly ahead: SlotSet;
  /** The slot is bound on every way from here, and no pointer ties it to its neighbours. */
  readonly isCertain: boolean;
}

/** The ways in one direction of time. */
export interface Ways {
  readonly first: readonly Way[];
  from(place: Place): readonly Way[];
}

export interface Chart {
  readonly isLazy: boolean;
  readonly tracks: readonly Track[];
  readonly forwards: Ways;
  readonly backwards: Ways;
  /** Backwards, from a node on this track. */
  behind(track: Track): Ways;
  /** The id of the state that a way forwards leads to. */
  stateAfter(way: Way): string;
}

export function chartOf(automaton: Automaton, alphabet: Alphabet): Chart {
  return automaton.isLazy ? lazyChart(alphabet) : minimalChart(automaton, alphabet);
}

function leavesOf({ plan }: Alphabet, slots: readonly number[]): number[] {
  return [...new Set(slots.map((slot) => plan.slots[slot].leaf))];
}

function minimalChart({ states, transitions, bindings }: Automaton, alphabet: Alphabet): Chart {
  const tracks = transitions.map(({ from, to, slots, guards }, index): Track => {
    const { waits, cutBy } = states.filter((state) => state.id === to)[0];
    const successors = transitions.flatMap((other, track) => (other.from === to ? track : []));
    return {
      index,
      slots,
      leaves: leavesOf(alphabet, slots),
      sources: transitions.flatMap((other, track) => (other.to === from ? track : [])),
      successors,
      cutBy,
      isGuarded: guards.length > 0,
      arrival: successors.length === 0 && waits.length === 0 ? new NodeList() : null,
    };
  });

  const waysAlong = (near: 'from' | 'to', far: 'from' | 'to'): ((isFirst: (binding: Binding) => boolean) => Ways) => {
    const byPlace: Way[][] = [];
    const wayOf = (binding: Binding): Way => ({
      slot: binding.slot,
      track: tracks[binding.transition],
      to: binding[far],
      ahead: from(binding[far]).reduce((set, way) => set | way.ahead | slotSet([way.slot]), 0n),
      isCertain: false,
    });
    const from = (place: Place): Way[] => {
      byPlace[Number(place)] ??= bindings.filter((binding) => binding[near] === place).map(wayOf);
      return byPlace[Number(place)];
    };
    return (isFirst) => ({ first: bindings.filter(isFirst).map(wayOf), from });
  };
  const forwards = waysAlong('from', 'to')((binding) => binding.from === 0);
  const backFrom = waysAlong('to', 'from');
  return {
    isLazy: false,
    tracks,
    forwards,
    backwards: backFrom((binding) => forwards.from(binding.to).length === 0),
    behind: (track) => backFrom((binding) => binding.transition === track.index),
    stateAfter: (way) => transitions[way.track.index].to,
  };
}

/** An event would make a node in each of countless states. It makes one for them all, and reading builds the states. */
function lazyChart(alphabet: Alphabet): Chart {
  const pattern = alphabet.pattern();
  const slotsByKind = new Map<number, number[]>();
  for (const slot of slotsOf(pattern)) {
    const kind = alphabet.kindOf(slot);
    if (!slotsByKind.get(kind)?.push(slot)) slotsByKind.set(kind, [slot]);
  }
  const byKind: Track[] = [];
  const tracks = Array.from(slotsByKind, ([kind, slots], index) => {
    const leaves = leavesOf(alphabet, slots);
    byKind[kind] = { index, slots, leaves, sources: [], successors: [], cutBy: [], isGuarded: false, arrival: null };
    return byKind[kind];
  });
  const waysOf = (progress: Progress): Ways => {
    const from = (place: Place): Way[] =>
      progress.movesFrom(BigInt(place)).map(({ slot, rest, isCertain }) => ({
        slot,
        track: byKind[alphabet.kindOf(slot)],
        to: rest,
        ahead: rest,
        isCertain,
      }));
    return { first: from(progress.start), from };
  };
  const backwards = waysOf(new Progress(pattern, true));
  return {
    isLazy: true,
    tracks,
    forwards: waysOf(new Progress(pattern)),
    backwards,
    behind: () => backwards,
    stateAfter: (way) => lazyStateId(way.ahead),
  };
}
