// In a document, a record's events are rows for as long as nothing else in it bears on their nodes. Whether that holds
// is known only at its end, so the hashes of those nodes are kept. If it does not hold, the document has to be read
// again without rows.
import { bytesPerRow, type EventBatch } from '../../../events/batch.js';
import { BatchBuilder } from '../../../events/builder.js';
import type { Dictionary } from '../../../events/dictionary.js';
import type { PathsOf } from '../../../events/schemas.js';
import { withRoom } from '../events/columns.js';
import { Label } from '../events/encoder.js';
import type { EventFinder } from '../events/finder.js';
import { DEFAULT_SCOPE, NO_EDGE } from '../events/graph.js';
import { Findings } from '../events/message.js';
import { NodeSet } from '../events/node-set.js';
import type { Triple } from '../events/triple.js';
import { Probe, probeFinder } from './probe.js';
import { FIRST_HASH, NODE_FIELDS, SECOND_HASH } from './record-code.js';
import type { Streak } from './record-template.js';
import { type NodeUse, Records } from './records.js';
import { CLAIMED, OWN, READ } from './roles.js';
import { CellWriters, RowWriter } from './rows.js';
import type { Run } from './run.js';
import { Streaks } from './streaks.js';

/** Learning a shape takes as long as a few records take the general way. */
export const SIGHTINGS_TO_LEARN = 3;
const ROWS_PER_BATCH = 2 ** 15;
const NODES_AT_ONCE = 128;

/** The rows of some of a document, with their nodes: two hashes and a use for each. */
export interface RowsPart<Batch = EventBatch> {
  readonly batches: readonly Batch[];
  readonly nodes: Int32Array;
}

interface DocumentPlan {
  readonly writers: readonly RowWriter[];
  /** Of the nodes that are not the record's own. */
  readonly uses: readonly NodeUse[];
}

/** Turns a document's runs into rows, and gives the records that it cannot to the finder. */
export class DocumentRows {
  readonly streaks = new Streaks<DocumentPlan>({ ahead: 1, take: (streak) => this.noteStreak(streak) });
  private readonly records: Records<DocumentPlan>;
  private readonly prober: EventFinder;
  private readonly writers: CellWriters;
  private readonly batches: EventBatch[] = [];
  private nodes = new Int32Array(1024);
  private nodesLength = 0;

  constructor(
    private readonly finder: EventFinder,
    private readonly pathsOf: PathsOf,
    dictionary: Dictionary,
  ) {
    this.records = new Records(finder.predicates);
    this.prober = probeFinder(finder.options);
    this.writers = new CellWriters(new BatchBuilder(pathsOf, dictionary));
  }

  /** The first and the last record take the general way if they may go on outside the run. */
  add(run: Run): void {
    const { records } = this;
    records.group(run);
    let done = 0;
    const end = run.endsWhole ? records.count : records.count - 1;
    for (let record = run.startsWhole ? 0 : 1; record < end; record++) {
      const shape = records.shapeOf(record);
      if (record > 0) this.streaks.note(records, record, shape);
      if (shape === undefined) continue;
      if (shape.plan === undefined && ++shape.sightings >= SIGHTINGS_TO_LEARN) shape.plan = this.learn(record);
      if (!shape.plan) continue;
      if (done < records.starts[record]) run.replay(done, records.starts[record], this.finder.encoder);
      done = records.starts[record + 1];
      this.write(records, record, shape.plan);
    }
    run.replay(done, run.length, this.finder.encoder);
    if (this.writers.builder.batch.length >= ROWS_PER_BATCH) this.batches.push(this.writers.builder.seal());
  }

  /** What has come since the last call. Rows that fill no batch come too, unless `onlyFull`. */
  take(onlyFull: boolean): RowsPart {
    const { builder } = this.writers;
    if (!onlyFull && builder.batch.length > 0) this.batches.push(builder.seal());
    const nodes = this.nodes.slice(0, this.nodesLength);
    this.nodesLength = 0;
    return { batches: this.batches.splice(0), nodes };
  }

  private write(records: Records<unknown>, record: number, { writers, uses }: DocumentPlan): void {
    for (let at = 0; at < writers.length; at++) writers[at].write(records, record);
    const { firstMentions, hashes } = records;
    const needed = this.nodesLength + 3 * uses.length;
    if (needed > this.nodes.length) this.nodes = withRoom(this.nodes, needed);
    const { nodes } = this;
    for (let at = 0; at < uses.length; at++) {
      const place = 2 * (firstMentions[record] + uses[at].mention);
      nodes[this.nodesLength++] = hashes[place];
      nodes[this.nodesLength++] = hashes[place + 1];
      nodes[this.nodesLength++] = uses[at].use;
    }
  }

  private noteStreak({ layout, count, ledger }: Streak): number {
    const { stride } = layout;
    this.nodes = withRoom(this.nodes, this.nodesLength + 3 * count * layout.nodes.length);
    const { nodes } = this;
    let length = this.nodesLength;
    for (let node = 0; node < layout.nodes.length; node++) {
      const { use } = layout.nodes[node];
      for (let entry = NODE_FIELDS * node; entry < count * stride; entry += stride) {
        nodes[length++] = ledger[entry + FIRST_HASH];
        nodes[length++] = ledger[entry + SECOND_HASH];
        nodes[length++] = use;
      }
    }
    this.nodesLength = length;
    return count;
  }

  private learn(record: number): DocumentPlan | null {
    const { run } = this.records;
    const probe = new Probe(this.records, record);
    const triples: Triple[] = [];
    run.replay(probe.from, probe.to, { add: (triple) => triples.push(triple) }, probe);
    const { events, rejections } = new Findings(this.prober, triples, null);
    // A graph's untyped name comes after all other events of its time.
    const hasBareName = events.some(({ id, types }) => types.length === 0 && triples.some(({ graph }) => graph === id));
    if (rejections.length > 0 || hasBareName) return null;
    const plans = probe.plansOf(events, ({ types }) => this.pathsOf(types) ?? []);
    if (plans === undefined) return null;
    const writers = plans.map((plan) => new RowWriter(plan, this.writers, run.blanks));
    return { writers, uses: this.records.usesOf(record).filter(({ use }) => use !== OWN) };
  }
}

/** The rows of a document, which wait for the events between them. */
export class HeldRows {
  /** How many batches have been added, their rows, and about how large they are. */
  count = 0;
  rows = 0;
  bytes = 0;
  private readonly batches: EventBatch[] = [];
  /** How many have been taken, and those that can be taken again. */
  private taken = 0;
  private kept: EventBatch[] = [];
  private readonly uses = new NodeSet(2);
  private hasClash = false;
  private hasNodes = false;
  private checks = 0;

  constructor(private readonly finder: EventFinder) {}

  /** The batches that are left among the first `count`. With `keeps`, they can be put back. */
  take(count: number, keeps: boolean): EventBatch[] {
    const batches = this.batches.splice(0, count - this.taken);
    this.taken = count;
    if (keeps) this.kept.push(...batches);
    else this.kept = [];
    return batches;
  }

  /** False if some are gone. */
  putBack(): boolean {
    if (this.kept.length < this.taken) return false;
    this.batches.unshift(...this.kept.splice(0));
    this.taken = 0;
    return true;
  }

  add({ batches, nodes }: RowsPart): void {
    this.batches.push(...batches);
    this.count += batches.length;
    for (const batch of batches) {
      this.rows += batch.length;
      this.bytes += batch.length * bytesPerRow(batch) + batch.text.length;
    }
    this.hasNodes ||= batches.length + nodes.length > 0;
    for (let from = 0; from < nodes.length; from += 3 * NODES_AT_ONCE) {
      const to = Math.min(nodes.length, from + 3 * NODES_AT_ONCE);
      this.uses.prefetch(nodes, from, to, 3);
      this.addNodes(nodes, from, to);
    }
  }

  reserve(factor: number): void {
    this.uses.reserve(factor);
  }

  /** Whether a row depends on triples outside its record. Before the end, the finder's are looked at ever less often. */
  isTangled(isEnd: boolean): boolean {
    if (this.hasClash || !this.hasNodes) return this.hasClash;
    if (!isEnd && !Number.isInteger(Math.log2(++this.checks) / 2)) return false;
    const { graph } = this.finder;
    const hashes = new Int32Array(2);
    for (let node = 0; node < graph.texts.count && !this.hasClash; node++) {
      if (graph.texts.scope(node) !== DEFAULT_SCOPE) continue;
      graph.texts.hash(node, hashes);
      const use = this.uses.get(hashes[0], hashes[1]);
      this.hasClash = use === CLAIMED || (use === READ && this.isDescribed(node));
    }
    return this.hasClash;
  }

  private addNodes(nodes: Int32Array, from: number, to: number): void {
    for (let at = from; at < to; at += 3) {
      const before = this.uses.set(nodes[at], nodes[at + 1], nodes[at + 2]);
      if (before !== OWN && (before === CLAIMED || nodes[at + 2] === CLAIMED)) this.hasClash = true;
    }
  }

  private isDescribed(node: number): boolean {
    const { graph } = this.finder;
    let edge = graph.firstEdge(node);
    while (edge !== NO_EDGE && graph.label(edge) < Label.step) edge = graph.nextEdge(edge);
    return edge !== NO_EDGE || graph.line(node) !== 0;
  }
}
