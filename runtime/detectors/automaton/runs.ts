// The open runs of all keys, and what an event does to them.
import type { Key } from '../../../values/key.js';
import type { DetectorContext } from '../../matching/detector.js';
import { sweptKeys } from '../../matching/sweep.js';
import type { Entry } from '../../state/entry.js';
import { NodeList, type RunGraph, RunNode } from './graph.js';
import type { Guard } from './readers.js';
import type { Transition } from './transition-table.js';

export class Runs {
  graphs = new Map<Key, RunGraph>();
  /** Where the newest event is that has taken a transition. */
  lastTaken = -1;
  /** Stands for the graph of any key without runs. */
  private readonly blank: RunGraph;
  private nodesSinceSweep = 0;

  /** `guards` is by transition. */
  constructor(
    private readonly context: DetectorContext,
    private readonly guards: readonly (Guard | null)[],
  ) {
    this.blank = guards.map(() => null);
  }

  graphOf(key: Key): RunGraph {
    return this.graphs.get(key) ?? this.blank;
  }

  /** Like `graphOf`, for an event that begins a run. */
  open(key: Key): RunGraph {
    let graph = this.graphs.get(key);
    if (graph === undefined) {
      graph = this.blank.slice();
      this.graphs.set(key, graph);
    }
    return graph;
  }

  /** Moves all runs in the transition's source state at once, if there are any. */
  take(graph: RunGraph, transition: Transition, entry: Entry): void {
    const { fit } = this.context;
    const { sources } = transition;
    const position = fit.positionOf(entry);
    if (sources.length === 0) {
      this.place(graph, transition, entry, -1, entry.seq - 1, position);
      return;
    }
    const earliest = fit.earliest(position);
    let oldest = -1;
    let newest = -1;
    let start = earliest;
    for (let i = 0; i < sources.length; i++) {
      const source = graph[sources[i]];
      if (source === null) continue;
      oldest = Math.max(oldest, source.cutAt);
      const last = source.lastBefore(entry.seq);
      if (last < 0 || last < source.cutAt || source.start < earliest) continue;
      newest = Math.max(newest, last);
      start = Math.max(start, source.start);
    }
    if (newest >= 0) this.place(graph, transition, entry, oldest, newest, start);
  }

  /** Ends the runs that came by this transition before the event, and tells whether there were any. */
  cut(graph: RunGraph, transition: Transition, { seq }: Entry): boolean {
    const list = graph[transition.index];
    if (list === null) return false;
    const wasOpen = list.lastBefore(seq) >= Math.max(list.cutAt, 0);
    list.cutAt = seq;
    return wasOpen;
  }

  /** The event of each node. */
  entries(): Entry[] {
    const entries: Entry[] = [];
    for (const graph of this.graphs.values()) {
      for (const list of graph) {
        if (list !== null) for (let i = list.head; i < list.nodes.length; i++) entries.push(list.nodes[i].entry);
      }
    }
    return entries;
  }

  /** `prune` gives the number of nodes that it has left in a graph. */
  sweep(prune: (graph: RunGraph) => number): void {
    this.graphs = sweptKeys(this.graphs, this.nodesSinceSweep, (graph) => prune(graph) > 0);
    this.nodesSinceSweep = 0;
  }

  private place(
    graph: RunGraph,
    transition: Transition,
    entry: Entry,
    oldest: number,
    newest: number,
    start: number,
  ): void {
    const { arrival, index } = transition;
    const { seq } = entry;
    this.lastTaken = seq;
    if (arrival !== null) {
      arrival.replace(new RunNode(entry, oldest, newest, start));
      return;
    }
    graph[index] ??= new NodeList();
    const list = graph[index];
    // One event may come by several leaves of one label.
    if (list.lastSeq === seq) return;
    // An empty list's `start` is stale: a partition that holds nothing counts its events from 0 again.
    const node = new RunNode(entry, oldest, newest, list.lastSeq < 0 ? start : Math.max(start, list.start));
    list.push(node);
    this.nodesSinceSweep++;
    this.context.grow(1);
    const guard = this.guards[index];
    if (guard === null) return;
    node.newest = guard(graph, entry);
    if (node.newest < 0) list.pop();
  }
}
