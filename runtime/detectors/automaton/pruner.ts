// Drops the nodes that no match to come can go through.
import { consumes } from '../../../compiler/analysis/triggers.js';
import type { IsExpired } from '../../matching/buffer.js';
import type { DetectorContext } from '../../matching/detector.js';
import type { Chart, Track } from './chart.js';
import type { NodeList, RunGraph, RunNode } from './graph.js';

export class Pruner {
  private readonly tracks: readonly Track[];
  private readonly consumes: boolean;
  /** Under `recent` with nothing but the key to join, a newer node can do all that an older one can. */
  private readonly keepsNewestOnly: boolean;

  constructor({ rule: { plan }, key }: DetectorContext, chart: Chart) {
    this.tracks = chart.tracks;
    this.consumes = consumes(plan);
    this.keepsNewestOnly =
      plan.mode === 'recent' &&
      !chart.isLazy &&
      plan.gaps.length === 0 &&
      plan.checks.every((check) => key.implied.has(check));
  }

  /** Moves each list's head past what is dead, at constant amortised cost. */
  trim(graph: RunGraph, earliest: number): void {
    const { tracks, consumes } = this;
    for (let index = 0; index < tracks.length; index++) {
      const list = graph[index];
      if (list === null) continue;
      const { nodes } = list;
      const track = tracks[index];
      const reachedFrom = consumes ? oldestBefore(graph, track) : -1;
      let { head } = list;
      for (; head < nodes.length; head++) {
        const node = nodes[head];
        if (node.start < earliest || node.newest < reachedFrom || (consumes && node.entry.consumed)) continue;
        if (node.seq >= list.cutAt || this.isContinued(graph, track, node, null)) break;
      }
      list.head = head;
    }
  }

  /** Drops all that is dead, and gives the number of nodes left. */
  prune(graph: RunGraph, isExpired: IsExpired): number {
    const { tracks, keepsNewestOnly } = this;
    for (const track of tracks) {
      const reachedFrom = oldestBefore(graph, track);
      const expires = track.sources.length === 0;
      graph[track.index]?.retain(
        ({ entry, newest }) => newest >= reachedFrom && !entry.consumed && !(expires && isExpired(entry)),
      );
    }
    let size = 0;
    for (let index = tracks.length - 1; index >= 0; index--) {
      const list = graph[index];
      if (list === null) continue;
      if (keepsNewestOnly)
        list.retain((node, next) => next === null || this.isContinued(graph, tracks[index], node, next));
      else if (list.cutAt >= 0) {
        list.retain((node) => node.seq >= list.cutAt || this.isContinued(graph, tracks[index], node, null));
      }
      size += list.size;
    }
    return size;
  }

  /** Whether a node points at this one; with a `rival`, one that does not point at that as well. */
  private isContinued(graph: RunGraph, { successors }: Track, { seq }: RunNode, rival: RunNode | null): boolean {
    for (const index of successors) {
      const list: NodeList | null = this.tracks[index].arrival ?? graph[index];
      const next = list?.nodes[list.from(seq + 1)];
      if (next && next.oldest <= seq && (rival === null || next.seq <= rival.seq)) return true;
    }
    return false;
  }
}

/** Where the oldest node in the track's source state is. */
function oldestBefore(graph: RunGraph, { sources }: Track): number {
  let oldest = sources.length === 0 ? -1 : Number.POSITIVE_INFINITY;
  for (let i = 0; i < sources.length; i++) {
    const list = graph[sources[i]];
    if (list !== null && list.size > 0) oldest = Math.min(oldest, list.nodes[list.head].seq);
  }
  return oldest;
}
