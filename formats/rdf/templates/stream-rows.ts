// In a stream, a record's events are rows if it has one subject or graph, which is new, and which later events cannot
// read. The stream is only told that it has ended, so that a stray triple about it is still rejected.

import { type EventBatch, reorderRows } from '../../../events/batch.js';
import type { Located } from '../../reader.js';
import type { RowTarget } from '../../templates/learner.js';
import { isAnonymous } from '../events/blanks.js';
import type { Description } from '../events/description.js';
import { ENDED_KEPT_WHOLE } from '../events/descriptions.js';
import type { EventFinder, RdfEvent, RdfSink } from '../events/finder.js';
import type { StreamEvent } from '../events/message.js';
import { TripleStream } from '../events/stream.js';
import { SIGHTINGS_TO_LEARN } from './document-rows.js';
import { Probe, probeFinder } from './probe.js';
import { FIRST_HASH, HOLE_FROM, HOLE_TO, NODE_FIELDS, SECOND_HASH } from './record-code.js';
import type { Layout, Streak, StreakSink } from './record-template.js';
import { Records, type Shape } from './records.js';
import { CLAIMED, READ } from './roles.js';
import { CellWriters, RowWriter } from './rows.js';
import { type Run, type Spelling, shortTextOf } from './run.js';
import { Streaks } from './streaks.js';

/** The stream keeps its last events whole, and the very last open, so the last of any records in a row must go through it. */
const TAIL = ENDED_KEPT_WHOLE + 1;

/** What the stream must be told of a record. It is plain data. */
export interface Admission {
  /** Which of the record's mentions is its subject or graph, or -1 if that is anonymous. */
  readonly root: number;
  /** What the stream would know of it afterwards, packed. */
  readonly state: number;
  readonly size: number;
  /** The mentions at which paths go on, with what the stream would know of them. */
  readonly reads: readonly { readonly mention: number; readonly like: Pick<Description, 'link' | 'isPrivate'> }[];
}

interface StreamPlan {
  readonly writers: readonly RowWriter[];
  readonly admission: Admission;
}

export class StreamRows implements StreakSink<StreamPlan> {
  readonly ahead = TAIL;
  private readonly ownStreaks = new Streaks<StreamPlan>(this);
  private readonly records: Records<StreamPlan>;
  private readonly prober: EventFinder;
  private readonly writers: CellWriters;
  /** Plans hold while the knowledge's classes stay as they are, and this with them. */
  private untyped: unknown;

  constructor(
    private readonly finder: EventFinder,
    private readonly stream: TripleStream,
    private readonly target: RowTarget,
  ) {
    this.records = new Records(finder.predicates);
    this.prober = probeFinder(finder.options);
    this.writers = new CellWriters(target.builder);
  }

  /** A row's original is read from its run, which a template for whole records does not leave behind. */
  get streaks(): Streaks<StreamPlan> | undefined {
    this.keepUp();
    return this.target.originals === undefined ? this.ownStreaks : undefined;
  }

  add(run: Run): void {
    const { records, stream, streaks } = this;
    records.group(run);
    // The last record may go on after the run.
    let done = 0;
    const plans: StreamPlan[] = [];
    for (let record = 0; record < records.count - 1; record++) {
      const shape = records.shapeOf(record);
      const plan = this.planOf(shape, record);
      if (record > 0) streaks?.note(records, record, shape);
      if (!plan) plans.length = 0;
      if (!plan || plans.push(plan) <= TAIL) continue;
      const early = record - TAIL;
      if (done < records.starts[early]) run.replay(done, records.starts[early], stream);
      done = records.starts[this.write(records, early, plans[plans.length - 1 - TAIL]) ? early + 1 : early];
    }
    run.replay(done, run.length, stream);
  }

  isBusy(): boolean {
    return !this.stream.isIdle;
  }

  prepare({ layout, ledger }: Streak, { admission }: Pick<StreamPlan, 'admission'>): boolean {
    const root = placeIn(layout, admission.root);
    return this.makesWay(root < 0 ? -1 : root + FIRST_HASH, ledger);
  }

  take(streak: Streak, { admission }: StreamPlan, bytes: Uint8Array): number {
    sortRecords(this.target.builder.batch, streak);
    return this.admit(streak, admission, bytes);
  }

  /** Tells an idle stream of the records, up to one with a node that it knows. Gives their number. */
  admit({ layout, count, ledger }: Streak, admission: Admission, bytes: Uint8Array): number {
    const { descriptions } = this.stream;
    const root = placeIn(layout, admission.root);
    const reads = admission.reads.map(({ mention, like }) => {
      const place = placeIn(layout, mention);
      return { place, like, prefix: layout.nodes[place / NODE_FIELDS].prefix };
    });
    for (let record = 0, entry = 0; record < count; record++, entry += layout.stride) {
      const first = root < 0 ? 0 : ledger[entry + root + FIRST_HASH];
      const second = root < 0 ? 0 : ledger[entry + root + SECOND_HASH];
      if (root >= 0 && !descriptions.isNew(first, second)) return record;
      for (let at = 0; at < reads.length; at++) {
        const { place, like, prefix } = reads[at];
        const hole = shortTextOf(bytes, ledger[entry + place + HOLE_FROM], ledger[entry + place + HOLE_TO]);
        if (!descriptions.readUndescribed(prefix + hole, like)) return record;
      }
      if (root >= 0) descriptions.noteEnded(first, second, admission.state);
      descriptions.count(admission.size);
    }
    return count;
  }

  /** Ends what is open. False unless the root, whose hashes are at this place if it has a name, is new. */
  private makesWay(root: number, hashes: Int32Array): boolean {
    const { stream } = this;
    if (root >= 0 && !stream.descriptions.isNew(hashes[root], hashes[root + 1])) return false;
    if (stream.isIdle) return true;
    stream.endOpen();
    return stream.isIdle && this.makesWay(root, hashes);
  }

  private keepUp(): void {
    if (this.untyped === this.prober.classes.untyped) return;
    this.untyped = this.prober.classes.untyped;
    this.records.forgetShapes();
    this.ownStreaks.forget();
  }

  private planOf(shape: Shape<StreamPlan> | undefined, record: number): StreamPlan | null | undefined {
    if (shape && shape.plan === undefined && ++shape.sightings >= SIGHTINGS_TO_LEARN) shape.plan = this.learn(record);
    return shape?.plan;
  }

  /** False if the stream knows one of its nodes, and has to read it. */
  private write(records: Records<unknown>, record: number, { writers, admission }: StreamPlan): boolean {
    const { run, hashes, phraseOf, nodes } = records;
    const { descriptions } = this.stream;
    const mentions = records.firstMentions[record];
    const root = admission.root < 0 ? -1 : 2 * (mentions + admission.root);
    if (!this.makesWay(root, hashes)) return false;
    for (const { mention, like } of admission.reads) {
      const at = mentions + mention;
      if (!descriptions.readUndescribed(run.spell(phraseOf[at], nodes[at].term), like)) return false;
    }
    if (root >= 0) descriptions.noteEnded(hashes[root], hashes[root + 1], admission.state);
    descriptions.count(admission.size);
    const inOrder =
      writers.length === 1
        ? writers
        : writers.toSorted((a, b) => a.timeIn(records, record) - b.timeIn(records, record));
    for (let place = 0; place < inOrder.length; place++) {
      inOrder[place].write(records, record);
      this.target.originals?.add(
        new Original(this.finder, run, records.starts[record], records.starts[record + 1], place),
      );
    }
    return true;
  }

  private learn(record: number): StreamPlan | null {
    const { records, prober } = this;
    const { run, nodes, firstOf } = records;
    const probe = new Probe(records, record);
    for (let phrase = probe.from; phrase < probe.to; phrase++) if (records.rolesAt(phrase).hasPointers) return null;
    const { stream, events, hasFault } = readAlone(prober, run, probe.from, probe.to, probe);
    const first = records.firstMentions[record];
    const mentions = Array.from({ length: records.firstMentions[record + 1] - first }, (_, at) => first + at);
    const nodesWith = (use: number): number[] => [
      ...new Set(mentions.filter((at) => nodes[at].use === use).map((at) => firstOf[at])),
    ];
    const claimed = nodesWith(CLAIMED);
    const root = stream.onlyEnded;
    if (hasFault || root?.state !== 'ended' || root.isReadable || claimed.length > 1) return null;
    if (claimed.length === 0 ? !isAnonymous(root.subject) : probe.nameOf(claimed[0]) !== root.subject) return null;
    const plans = probe.plansOf(events.toSorted(byMention), ({ types }) => this.target.pathsOf(types) ?? []);
    if (plans === undefined) return null;
    const reads = nodesWith(READ).flatMap((at) => {
      const description = at === claimed[0] ? undefined : stream.descriptions.get(probe.nameOf(at));
      if (description === undefined) return [];
      return [{ mention: at - first, like: { link: description.link, isPrivate: description.isPrivate } }];
    });
    const writers = plans.map((plan) => new RowWriter(plan, this.writers, run.blanks));
    const { size, packedState: state } = root;
    return { writers, admission: { root: claimed.length === 0 ? -1 : claimed[0] - first, state, size, reads } };
  }
}

/** Where a node's fields are in a record's part of the ledger. Negative if it is not there. */
function placeIn({ nodes }: Layout, mention: number): number {
  return NODE_FIELDS * nodes.findIndex((node) => node.mention === mention);
}

/** The order within a message means nothing, so the events of each of the batch's last records go by time. */
export function sortRecords(batch: EventBatch, { layout: { rows }, count }: Streak): void {
  if (rows === 1) return;
  const { times, length } = batch;
  const from = length - count * rows;
  const order = new Int32Array(length - from);
  for (let at = 0; at < order.length; at++) {
    let place = at;
    for (; place % rows > 0 && times[order[place - 1]] > times[from + at]; place--) order[place] = order[place - 1];
    order[place] = from + at;
  }
  if (order.some((row, at) => row !== from + at)) reorderRows(batch, from, length, order);
}

/** A row's text is that of the event which the stream would have found. It is only made if it is asked for. */
class Original implements Pick<Located, 'text'> {
  constructor(
    private readonly finder: EventFinder,
    private readonly run: Run,
    private readonly from: number,
    private readonly to: number,
    private readonly place: number,
  ) {}

  get text(): string {
    return readAlone(this.finder, this.run, this.from, this.to, this.run).events[this.place].text;
  }
}

function readAlone(
  finder: EventFinder,
  run: Run,
  from: number,
  to: number,
  spelling: Spelling,
): { stream: TripleStream; events: RdfEvent[]; hasFault: boolean } {
  const events: RdfEvent[] = [];
  const faults: unknown[] = [];
  const sink: RdfSink = { event: (event) => events.push(event), reject: (fault) => faults.push(fault) };
  const stream = new TripleStream(finder, sink);
  run.replay(from, to, stream, spelling);
  stream.end();
  return { stream, events, hasFault: faults.length > 0 };
}

function byMention(left: RdfEvent, right: RdfEvent): number {
  return (left as StreamEvent).order - (right as StreamEvent).order;
}
