// The readers that a rule needs: one for each slot that can set it off, and those that try guards.
import { demandOf, type Edge, triggersOf } from '../../../compiler/analysis/triggers.js';
import { guardsOf } from '../../../compiler/strategies/automaton/alphabet.js';
import type { Entry } from '../../engine/entry.js';
import type { Scope } from '../../engine/runner.js';
import type { DetectorContext } from '../../matching/detector.js';
import type { Chart, Track } from './chart.js';
import type { RunGraph } from './graph.js';
import { type Appetite, Reader } from './reader.js';
import { Route, type SlotFacts, slotFactsOf } from './route.js';

const APPETITES = {
  all: 'all',
  oldest: 'best',
  newest: 'best',
  oldestPerFirst: 'bestPerFirst',
  onePerEvent: 'any',
} as const satisfies Record<string, Appetite>;

/** Where the newest node is through which a run meets the guards of a new node; -1 if no run does. */
export type Guard = (graph: RunGraph, entry: Entry, earliest: number) => number;

export class Readers {
  private readonly facts: readonly SlotFacts[];

  constructor(
    private readonly context: DetectorContext,
    private readonly chart: Chart,
  ) {
    this.facts = slotFactsOf(context.rule, guardsOf(context.rule.plan, context.key));
  }

  /** By leaf: those that offer the selection the matches with its event at this edge. */
  at(edge: Edge): Reader[][] {
    const { chart, facts } = this;
    const { rule, selection } = this.context;
    const { onArrival, onDeadline, deadlineEdge } = triggersOf(rule.plan);
    const anchors = new Set([...(edge === 'last' ? onArrival : []), ...(edge === deadlineEdge ? onDeadline : [])]);
    const demand = demandOf(rule.plan);
    // Pointers lead past the runs that a `NOT` has ended, so where order is free they are the shorter way.
    const followsPointers = demand === 'all' && edge === 'last' && chart.tracks.some(({ cutBy }) => cutBy.length > 0);
    const backwards = demand === 'newest' || followsPointers;
    const offer = (scope: Scope): boolean => selection.offer(scope);
    const byLeaf = rule.plan.leaves.map((): Reader[] => []);
    for (const slot of anchors) {
      const route = new Route(rule, facts, backwards ? chart.backwards : chart.forwards, backwards, slot, edge);
      byLeaf[facts[slot].leaf].push(new Reader(rule, route, APPETITES[demand], offer));
    }
    return byLeaf;
  }

  /** Null where there is none, or where reading the match tries it straight away. */
  guardOf(track: Track): Guard | null {
    if (!track.isGuarded || track.arrival !== null) return null;
    const { rule } = this.context;
    const ways = this.chart.behind(track);
    let newest = -1;
    const readers = Array.from(new Set(ways.first.map(({ slot }) => slot)), (anchor) => {
      const note = ({ slots }: Scope): boolean => {
        for (let slot = 0; slot < slots.length; slot++) {
          if (slot !== anchor) newest = Math.max(newest, slots[slot]?.seq ?? -1);
        }
        return true;
      };
      return new Reader(rule, new Route(rule, this.facts, ways, true, anchor, 'last'), 'any', note);
    });
    return (graph, entry, earliest) => {
      newest = -1;
      for (const reader of readers) reader.read(graph, entry, earliest);
      return newest;
    };
  }
}
