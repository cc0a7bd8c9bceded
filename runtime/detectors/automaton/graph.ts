// The graph that all runs of one key share. Every path through it is a run.
import type { Entry } from '../../engine/entry.js';

/**
 * An event that took a transition. It points at the stretch of the source state's nodes that it continues. The ends of
 * that stretch are places in the stream, not indexes, so they stay right when nodes are dropped.
 */
export class RunNode {
  readonly seq: number;

  constructor(
    readonly entry: Entry,
    readonly oldest: number,
    public newest: number,
    /** No run through it began at a later position in the window. It never falls along a list. */
    readonly start: number,
  ) {
    this.seq = entry.seq;
  }
}

/** One transition's nodes, in stream order. Those before `head` are gone; `retain` frees them in bulk. */
export class NodeList {
  head = 0;
  /** Where a `NOT` last ended the runs in its target state. Nodes before that get no more successors. */
  cutAt = -1;

  constructor(readonly nodes: RunNode[]) {}

  get size(): number {
    return this.nodes.length - this.head;
  }

  /** The index of the first node at or after this place in the stream. */
  from(seq: number): number {
    const { nodes } = this;
    let low = this.head;
    let high = nodes.length;
    if (low === high || nodes[low].seq >= seq) return low;
    if (nodes[high - 1].seq < seq) return high;
    if (nodes[high - 1].seq === seq) return high - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (nodes[middle].seq >= seq) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The last node of an event before the newest one, which is at `seq`. */
  lastBefore(seq: number): RunNode | null {
    const { nodes } = this;
    let index = nodes.length - 1;
    if (index >= this.head && nodes[index].seq === seq) index--;
    return index >= this.head ? nodes[index] : null;
  }

  retain(keep: (node: RunNode, next: RunNode | null) => boolean): void {
    const { nodes } = this;
    let kept = 0;
    for (let i = this.head; i < nodes.length; i++) {
      if (keep(nodes[i], i + 1 < nodes.length ? nodes[i + 1] : null)) nodes[kept++] = nodes[i];
    }
    while (nodes.length > kept) nodes.pop();
    this.head = 0;
  }
}

/** By track; null until a node comes. */
export type RunGraph = (NodeList | null)[];
