import { withRoom } from './columns.js';
import { type Rename, type TextColumns, Texts } from './texts.js';

/** What an edge's value is. The first three are ids of texts. */
export const Kind = { node: 0, text: 1, bigint: 2, number: 3, boolean: 4, dateTime: 5, otherTime: 6 } as const;

/** What is known of a node, as bits. */
export const Mark = {
  /** Another node has its time from it. */
  time: 1,
  graphName: 2,
  /** On a graph's name: the graph has triples about it. */
  inOwnGraph: 4,
  /** On a graph's name: a node of the graph has a time of its own. */
  hasTimedNode: 8,
  /** On a graph's name: another node of the graph is an event, or was refused as one. */
  hasEvent: 16,
  /** A verdict that was given before the document's end rests on it. */
  consulted: 32,
} as const;

export const DEFAULT_SCOPE = 0;
/** The scope of texts that are no nodes. */
export const TEXT_SCOPE = -1;
/** Edges are numbered from 1. */
export const NO_EDGE = 0;

export interface GraphColumns {
  readonly texts: TextColumns;
  readonly nodes: Int32Array;
  readonly links: Int32Array;
  readonly values: Float64Array;
  readonly subjects: Int32Array;
}

// The fields of a node, and of an edge in `links`.
const LAST_EDGE = 0;
const LINE = 1;
const MARKS = 2;
const NODE_FIELDS = 3;
const PREVIOUS = 0;
const TAG = 1;
const LINK_FIELDS = 2;

const KIND_BITS = 3;
const KIND_MASK = 2 ** KIND_BITS - 1;
/** Inputs restate shared nodes with every event. Looking this far back keeps those from growing. */
const REPEAT_SEARCH = 16;

/**
 * The triples that rules can reach, in typed arrays. Each node has a chain of labelled edges, newest first. A node
 * belongs to a scope, so that messages do not mix: the default one, or its message's own node plus one.
 */
export class Graph {
  readonly texts = new Texts();
  subjectCount = 0;
  /** Whether `absorb` has changed a node that was consulted. */
  isStale = false;
  /** What looking at a node marks it with. */
  private trace = 0;
  private subjects = new Int32Array(16);
  private nodes = new Int32Array(16 * NODE_FIELDS);
  private edgeCount = 1;
  private links = new Int32Array(64 * LINK_FIELDS);
  private values = new Float64Array(64);

  copyColumns(): GraphColumns {
    return {
      texts: this.texts.copyColumns(),
      nodes: this.nodes.slice(0, this.texts.count * NODE_FIELDS),
      links: this.links.slice(0, this.edgeCount * LINK_FIELDS),
      values: this.values.slice(0, this.edgeCount),
      subjects: this.subjects.slice(0, this.subjectCount),
    };
  }

  node(name: string, scope: number): number {
    const node = this.texts.intern(name, scope);
    this.nodes = withRoom(this.nodes, (node + 1) * NODE_FIELDS);
    return node;
  }

  /** Notes that the node is a triple's subject on this line. */
  mention(node: number, line: number): void {
    if (this.line(node) !== 0) return;
    this.nodes[node * NODE_FIELDS + LINE] = line;
    this.subjects = withRoom(this.subjects, this.subjectCount + 1);
    this.subjects[this.subjectCount++] = node;
  }

  /** Subjects are in the order of their first mention. */
  subject(index: number): number {
    return this.subjects[index];
  }

  line(node: number): number {
    this.mark(node, this.trace);
    return this.nodes[node * NODE_FIELDS + LINE];
  }

  mark(node: number, marks: number): void {
    this.nodes[node * NODE_FIELDS + MARKS] |= marks;
  }

  isMarked(node: number, marks: number): boolean {
    this.mark(node, this.trace);
    return (this.nodes[node * NODE_FIELDS + MARKS] & marks) !== 0;
  }

  /** The node that names the node's graph, or -1. A graph's name counts as a node of that graph. */
  graphOf(node: number): number {
    if (this.isMarked(node, Mark.graphName)) return node;
    const owner = this.texts.scope(node) - 1;
    return owner >= 0 && this.isMarked(owner, Mark.graphName) ? owner : -1;
  }

  addEdge(node: number, label: number, kind: number, value: number): void {
    const tag = (label << KIND_BITS) | kind;
    const last = this.firstEdge(node);
    for (let edge = last, left = REPEAT_SEARCH; edge !== NO_EDGE && left > 0; edge = this.nextEdge(edge), left--) {
      if (this.links[edge * LINK_FIELDS + TAG] === tag && this.values[edge] === value) return;
    }
    const edge = this.edgeCount++;
    if (edge === this.values.length) this.reserveEdges(edge + 1);
    this.links[edge * LINK_FIELDS + PREVIOUS] = last;
    this.links[edge * LINK_FIELDS + TAG] = tag;
    this.values[edge] = value;
    this.nodes[node * NODE_FIELDS + LAST_EDGE] = edge;
  }

  firstEdge(node: number): number {
    this.mark(node, this.trace);
    return this.nodes[node * NODE_FIELDS + LAST_EDGE];
  }

  nextEdge(edge: number): number {
    return this.links[edge * LINK_FIELDS + PREVIOUS];
  }

  label(edge: number): number {
    return this.links[edge * LINK_FIELDS + TAG] >> KIND_BITS;
  }

  kind(edge: number): number {
    return this.links[edge * LINK_FIELDS + TAG] & KIND_MASK;
  }

  value(edge: number): number {
    return this.values[edge];
  }

  /** Adds a graph that was read from a later part of the same input, which has this many lines before it. */
  absorb({ texts, nodes, links, values, subjects }: GraphColumns, linesBefore: number, rename: Rename): void {
    const ids = this.texts.absorb(texts, rename);
    this.nodes = withRoom(this.nodes, this.texts.count * NODE_FIELDS);
    for (const node of subjects) {
      this.isStale ||= this.line(ids[node]) === 0 && this.isMarked(ids[node], Mark.consulted);
      this.mention(ids[node], linesBefore + nodes[node * NODE_FIELDS + LINE]);
    }
    const chain: number[] = [];
    for (let node = 0; node < ids.length; node++) {
      const { edgeCount } = this;
      const newMarks = nodes[node * NODE_FIELDS + MARKS] & ~this.nodes[ids[node] * NODE_FIELDS + MARKS];
      this.mark(ids[node], newMarks);
      let length = 0;
      for (
        let edge = nodes[node * NODE_FIELDS + LAST_EDGE];
        edge !== NO_EDGE;
        edge = links[edge * LINK_FIELDS + PREVIOUS]
      ) {
        chain[length++] = edge;
      }
      while (length > 0) {
        const edge = chain[--length];
        const tag = links[edge * LINK_FIELDS + TAG];
        const kind = tag & KIND_MASK;
        this.addEdge(ids[node], tag >> KIND_BITS, kind, kind <= Kind.bigint ? ids[values[edge]] : values[edge]);
      }
      this.isStale ||= (newMarks !== 0 || this.edgeCount > edgeCount) && this.isMarked(ids[node], Mark.consulted);
    }
  }

  /** Marks each node that `judge` looks at as consulted. */
  consult(judge: () => void): void {
    this.trace = Mark.consulted;
    try {
      judge();
    } finally {
      this.trace = 0;
    }
  }

  forgetVerdicts(): void {
    const { nodes, texts } = this;
    for (let node = 0; node < texts.count; node++)
      nodes[node * NODE_FIELDS + MARKS] &= ~(Mark.consulted | Mark.hasEvent);
    this.isStale = false;
  }

  clear(): void {
    this.nodes.fill(0, 0, this.texts.count * NODE_FIELDS);
    this.texts.clear();
    this.subjectCount = 0;
    this.edgeCount = 1;
    this.isStale = false;
  }

  /** Makes room for this many times its content, which saves copying as it grows. */
  reserve(factor: number): void {
    this.texts.reserve(factor);
    this.nodes = withRoom(this.nodes, this.texts.count * NODE_FIELDS * factor);
    this.reserveEdges(this.edgeCount * factor);
  }

  private reserveEdges(count: number): void {
    this.values = withRoom(this.values, count);
    this.links = withRoom(this.links, this.values.length * LINK_FIELDS);
  }
}
