// The automaton: each event adds a node for each transition that it takes, and a trigger reads its matches off them.
import { demandOf, type Edge } from '../../../compiler/analysis/triggers.js';
import { Alphabet, guardsOf } from '../../../compiler/strategies/automaton/alphabet.js';
import { automatonOf } from '../../../compiler/strategies/automaton.js';
import type { Key } from '../../../values/key.js';
import type { Entry } from '../../engine/entry.js';
import type { Held } from '../../engine/runner.js';
import type { Detector, DetectorContext, DetectorKind, Expiry } from '../../matching/detector.js';
import { type Chart, chartOf, type Track } from './chart.js';
import { NodeList, type RunGraph, RunNode } from './graph.js';
import { Pruner } from './pruner.js';
import type { Reader } from './reader.js';
import { type Guard, Readers } from './readers.js';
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
/** Stepping over fewer consumed events than this is cheaper than dropping them. */
const FEW_SKIPPED = 32;

class AutomatonDetector implements Detector {
  private readonly chart: Chart;
  private readonly graphs = new Map<Key | null, RunGraph>();
  private readonly blank: RunGraph;
  private readonly inputs: readonly Input[];
  private readonly guards: readonly (Guard | null)[];
  private readonly readers: Readonly<Record<Edge, readonly (readonly Reader[])[]>>;
  private readonly pruner: Pruner;
  private readonly hasCuts: boolean;
  private readonly wantsEachEvent: boolean;
  /** The newest event, if it has taken no transition. */
  private unused: Entry | null = null;

  constructor(private readonly context: DetectorContext) {
    const { rule, key } = context;
    const { plan, code } = rule;
    const chart = chartOf(automatonOf(plan, key, 1), new Alphabet(plan, key));
    const readers = new Readers(context, chart);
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
    this.readers = { first: readers.at('first'), last: readers.at('last') };
    this.pruner = new Pruner(context, chart);
    this.hasCuts = this.inputs.some(({ cuts }) => cuts.length > 0);
    this.wantsEachEvent = demandOf(plan) === 'onePerEvent';
  }

  add(entry: Entry): void {
    const { leaves } = entry.roles;
    this.unused = entry;
    for (let i = 0; i < leaves.length; i++) {
      const input = this.inputs[leaves[i]];
      if (input.takes.length > 0) this.advance(input, entry);
    }
    // Only now, since an event that is in a run's slot does not forbid that run.
    if (this.hasCuts) for (let i = 0; i < leaves.length; i++) this.cut(leaves[i], entry);
  }

  search(anchor: Entry, edge: Edge): void {
    if (anchor === this.unused) return;
    const { fit } = this.context;
    const position = fit.positionOf(anchor);
    const earliest = edge === 'last' ? fit.earliest(position) : position;
    const byLeaf = edge === 'last' ? this.readers.last : this.readers.first;
    const { leaves } = anchor.roles;
    for (let i = 0; i < leaves.length; i++) {
      const readers = byLeaf[leaves[i]];
      const key = readers.length > 0 ? this.inputs[leaves[i]].keyOf(anchor) : null;
      if (key === null) continue;
      const graph = this.graphs.get(key) ?? this.blank;
      this.pruner.trim(graph, earliest);
      for (let j = 0; j < readers.length; j++) this.read(readers[j], graph, anchor, earliest);
    }
  }

  sweep({ ofSlot }: Expiry): void {
    this.graphs.forEach((graph, key) => {
      if (this.pruner.prune(graph, ofSlot) === 0) this.graphs.delete(key);
    });
  }

  held(): Held {
    const events = new Set<number>();
    let partialMatches = 0;
    this.forEachNode(({ seq }) => {
      events.add(seq);
      partialMatches++;
    });
    return { events: events.size, partialMatches };
  }

  /** A label may stand for several leaves, so an event is held for all that it can fill a slot of. */
  retained(keep: (entry: Entry, leaf: number) => void): void {
    this.forEachNode(({ entry }) => {
      for (const leaf of entry.roles.leaves) if (this.inputs[leaf].takes.length > 0) keep(entry, leaf);
    });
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
      if (last === null || last.seq < source.cutAt || last.start < earliest) continue;
      newest = Math.max(newest, last.seq);
      start = Math.max(start, last.start);
    }
    if (sources.length > 0 && newest < 0) return;
    this.unused = null;
    if (arrival !== null) {
      arrival.nodes[0] = new RunNode(entry, oldest, newest, start);
      return;
    }
    let list = graph[index];
    const previous = list === null ? null : list.lastBefore(seq + 1);
    if (previous !== null && previous.seq === seq) return;
    const node = new RunNode(entry, oldest, newest, previous === null ? start : Math.max(start, previous.start));
    if (list === null) list = graph[index] = new NodeList([node]);
    else list.nodes.push(node);
    const guard = this.guards[index];
    if (guard !== null) node.newest = guard(graph, entry, earliest);
    if (guard !== null && node.newest < 0) list.nodes.pop();
    else this.context.grow(1);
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
      if (last !== null && last.seq >= list.cutAt) counts.vetoes[plan.leaves[leaf].gap as number]++;
      list.cutAt = entry.seq;
    }
  }

  private read(reader: Reader, graph: RunGraph, anchor: Entry, earliest: number): void {
    reader.skipped = 0;
    if (reader.read(graph, anchor, earliest) && this.wantsEachEvent)
      this.readEachEvent(reader, graph, anchor, earliest);
    const { skipped } = reader;
    if (skipped > FEW_SKIPPED && skipped ** 2 > graph.reduce((size, list) => size + (list?.size ?? 0), 0)) {
      this.pruner.prune(graph, () => false);
    }
  }

  /** `cumulative` needs one run through each event that is in any, not every run. */
  private readEachEvent(reader: Reader, graph: RunGraph, anchor: Entry, earliest: number): void {
    const { rule, selection } = this.context;
    for (const { index, leaves } of this.chart.tracks) {
      const list = graph[index];
      if (list === null) continue;
      for (let i = list.head; i < list.nodes.length; i++) {
        const { entry } = list.nodes[i];
        rule.spend(1);
        for (const leaf of entry.consumed || entry === anchor ? [] : leaves) {
          for (const slot of rule.plan.leaves[leaf].slots) {
            if (selection.has(leaf, entry)) break;
            if (slot !== reader.route.anchor) reader.readThrough(graph, anchor, earliest, slot, entry.seq);
          }
        }
      }
    }
  }

  private forEachNode(visit: (node: RunNode) => void): void {
    for (const graph of this.graphs.values()) {
      for (const list of graph) {
        if (list !== null) for (let i = list.head; i < list.nodes.length; i++) visit(list.nodes[i]);
      }
    }
  }
}
