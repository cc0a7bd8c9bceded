// The automaton: each event adds a node for each transition that it takes, and a trigger reads its matches off them.
import type { Edge } from '../../../compiler/analysis/triggers.js';
import { Alphabet, guardsOf } from '../../../compiler/strategies/automaton/alphabet.js';
import { automatonOf } from '../../../compiler/strategies/automaton.js';
import type { Key } from '../../../values/key.js';
import type { Entry } from '../../engine/entry.js';
import type { Held } from '../../engine/runner.js';
import type { Detector, DetectorContext, DetectorKind, Expiry } from '../../matching/detector.js';
import { type Chart, chartOf, type Track } from './chart.js';
import { NodeList, type RunGraph, RunNode } from './graph.js';
import { Pruner } from './pruner.js';
import { type Guard, Readers, type Search } from './readers.js';
import { type Run, runsIn } from './runs.js';

export const automatonDetector: DetectorKind = { create: (context) => new AutomatonDetector(context) };

/** What an event in one leaf does. */
interface Input {
  readonly keyOf: (entry: Entry) => Key | null;
  readonly takes: readonly Track[];
  readonly opensRuns: boolean;
  /** The tracks whose runs it ends. */
  readonly cuts: readonly Track[];
}

const MAX_INSPECTED = 200;

class AutomatonDetector implements Detector {
  private readonly chart: Chart;
  private readonly graphs = new Map<Key | null, RunGraph>();
  private readonly blank: RunGraph;
  private readonly inputs: readonly Input[];
  private readonly guards: readonly (Guard | null)[];
  private readonly searches: Readonly<Record<Edge, readonly (readonly Search[])[]>>;
  private readonly pruner: Pruner;
  private readonly hasCuts: boolean;
  /** The tracks, in groups that take the same events. */
  private readonly kinds: readonly (readonly Track[])[];
  /** Where the newest event is, and the newest that has taken a transition. */
  private lastSeq = -1;
  private lastTaken = -1;
  private nodesSinceSweep = 0;

  constructor(private readonly context: DetectorContext) {
    const { rule, key } = context;
    const { plan, code } = rule;
    const alphabet = new Alphabet(plan, key);
    const chart = chartOf(automatonOf(plan, key, 1), alphabet);
    this.pruner = new Pruner(context, chart);
    const readers = new Readers(context, chart, this.pruner);
    this.chart = chart;
    this.blank = chart.tracks.map(() => null);
    this.inputs = plan.leaves.map(({ gap }, leaf) => {
      const takes = chart.tracks.filter((track) => track.leaves.includes(leaf));
      return {
        keyOf: code.keyOf(key.byLeaf[leaf] ?? []),
        takes,
        opensRuns: takes.some(({ sources, arrival }) => sources.length === 0 && arrival === null),
        cuts: chart.tracks.filter((track) => gap !== null && track.cutBy.includes(gap)),
      };
    });
    this.guards = chart.tracks.map((track) => readers.guardOf(track));
    this.searches = { first: readers.searchesAt('first'), last: readers.searchesAt('last') };
    this.hasCuts = this.inputs.some(({ cuts }) => cuts.length > 0);
    this.kinds = [...new Set(alphabet.leafKinds)]
      .map((kind) =>
        chart.tracks.filter(({ slots, arrival }) => arrival === null && alphabet.kindOf(slots[0]) === kind),
      )
      .filter((tracks) => tracks.length > 0);
  }

  add(entry: Entry): void {
    const { leaves } = entry.roles;
    this.lastSeq = entry.seq;
    for (let i = 0; i < leaves.length; i++) {
      const input = this.inputs[leaves[i]];
      if (input.takes.length > 0) this.advance(input, entry);
    }
    // Only now, since an event that is in a run's slot does not forbid that run.
    if (this.hasCuts) for (let i = 0; i < leaves.length; i++) this.cut(leaves[i], entry);
  }

  search(anchor: Entry, edge: Edge): void {
    if (anchor.seq > this.lastTaken) return;
    const { fit } = this.context;
    const position = fit.positionOf(anchor);
    const earliest = edge === 'last' ? fit.earliest(position) : position;
    const byLeaf = edge === 'last' ? this.searches.last : this.searches.first;
    const { leaves } = anchor.roles;
    for (let i = 0; i < leaves.length; i++) {
      const searches = byLeaf[leaves[i]];
      const key = searches.length > 0 ? this.inputs[leaves[i]].keyOf(anchor) : null;
      if (key === null) continue;
      const graph = this.graphs.get(key) ?? this.blank;
      this.pruner.trim(graph, earliest);
      const reach = { graph, anchor, earliest, until: edge === 'last' ? anchor.seq : this.lastSeq };
      for (let j = 0; j < searches.length; j++) searches[j](reach);
    }
  }

  sweep({ ofSlot }: Expiry): void {
    // While the same keys keep coming back, their empty graphs cost less than making them anew.
    const keepsEmpty = 2 * this.graphs.size <= this.nodesSinceSweep;
    this.nodesSinceSweep = 0;
    this.graphs.forEach((graph, key) => {
      if (this.pruner.prune(graph, ofSlot) === 0 && !keepsEmpty) this.graphs.delete(key);
    });
  }

  held(): Held {
    let events = 0;
    let partialMatches = 0;
    for (const graph of this.graphs.values()) {
      for (const list of graph) partialMatches += list?.size ?? 0;
      for (const tracks of this.kinds) events += eventsOn(graph, tracks);
    }
    return { events, partialMatches };
  }

  /** A label may stand for several leaves, so an event is held for all that it can fill a slot of. */
  retained(keep: (entry: Entry, leaf: number) => void): void {
    for (const graph of this.graphs.values()) {
      for (const { entry } of graph.flatMap((list) => list?.nodes.slice(list.head) ?? [])) {
        for (const leaf of entry.roles.leaves) if (this.inputs[leaf].takes.length > 0) keep(entry, leaf);
      }
    }
  }

  inspect(): readonly Run[] {
    const { rule, key, fit } = this.context;
    const meetsGuards = rule.code.test(guardsOf(rule.plan, key));
    const isValid = (slots: readonly number[], events: readonly Entry[]): boolean => {
      const [first] = events;
      const now = fit.isCounted ? rule.eventsIn(first.partition) : rule.clock.now;
      const scope = rule.code.newScope();
      for (const [index, slot] of slots.entries()) scope.slots[slot] = events[index];
      return now < fit.expiry(fit.positionOf(first)) && meetsGuards(scope);
    };
    const runs: Run[] = [];
    for (const graph of this.graphs.values()) {
      if (runs.length < MAX_INSPECTED) runs.push(...runsIn(this.chart, graph, MAX_INSPECTED - runs.length, isValid));
    }
    return runs;
  }

  private advance({ keyOf, takes, opensRuns }: Input, entry: Entry): void {
    const key = keyOf(entry);
    if (key === null) return;
    let graph = this.graphs.get(key);
    if (graph === undefined) {
      graph = opensRuns ? this.blank.slice() : this.blank;
      if (opensRuns) this.graphs.set(key, graph);
    }
    const { fit } = this.context;
    const position = fit.positionOf(entry);
    const earliest = fit.earliest(position);
    for (let i = 0; i < takes.length; i++) this.take(graph, takes[i], entry, position, earliest);
  }

  /** Moves all runs in the track's source state at once, if there are any. */
  private take(graph: RunGraph, track: Track, entry: Entry, position: number, earliest: number): void {
    const { sources, arrival, index } = track;
    const { seq } = entry;
    let oldest = -1;
    let newest = sources.length === 0 ? seq - 1 : -1;
    let start = sources.length === 0 ? position : earliest;
    for (let i = 0; i < sources.length; i++) {
      const source = graph[sources[i]];
      if (source === null) continue;
      oldest = Math.max(oldest, source.cutAt);
      const last = source.lastBefore(seq);
      if (last < 0 || last < source.cutAt || source.start < earliest) continue;
      newest = Math.max(newest, last);
      start = Math.max(start, source.start);
    }
    if (sources.length > 0 && newest < 0) return;
    this.lastTaken = seq;
    if (arrival !== null) {
      arrival.replace(new RunNode(entry, oldest, newest, start));
      return;
    }
    graph[index] ??= new NodeList();
    const list = graph[index];
    if (list.lastSeq === seq) return;
    const node = new RunNode(entry, oldest, newest, Math.max(start, list.start));
    list.push(node);
    this.nodesSinceSweep++;
    this.context.grow(1);
    const guard = this.guards[index];
    if (guard === null) return;
    node.newest = guard({ graph, anchor: entry, earliest, until: seq });
    if (node.newest < 0) list.pop();
  }

  private cut(leaf: number, entry: Entry): void {
    const { keyOf, cuts } = this.inputs[leaf];
    const graph = cuts.length > 0 ? this.graphs.get(keyOf(entry)) : undefined;
    if (graph === undefined) return;
    const { counts, plan } = this.context.rule;
    for (const { index } of cuts) {
      const list = graph[index];
      if (list === null) continue;
      const last = list.lastBefore(entry.seq);
      if (last >= 0 && last >= list.cutAt) counts.vetoes[plan.leaves[leaf].gap as number]++;
      list.cutAt = entry.seq;
    }
  }
}

function eventsOn(graph: RunGraph, tracks: readonly Track[]): number {
  if (tracks.length === 1) return graph[tracks[0].index]?.size ?? 0;
  const events = new Set<number>();
  for (const { index } of tracks) {
    const list = graph[index];
    if (list !== null) for (let i = list.head; i < list.nodes.length; i++) events.add(list.nodes[i].seq);
  }
  return events.size;
}
