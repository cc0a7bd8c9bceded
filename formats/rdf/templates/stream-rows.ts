// In a stream, a record's events are rows if it has one subject or graph, which is new, and which later events cannot
// read. The stream is only told that it has ended, so that a stray triple about it is still rejected.

import type { Located } from '../../reader.js';
import type { RowTarget } from '../../templates/learner.js';
import { isAnonymous } from '../events/blanks.js';
import { ENDED_KEPT_WHOLE } from '../events/descriptions.js';
import type { EventFinder, RdfEvent, RdfSink } from '../events/finder.js';
import type { StreamEvent } from '../events/message.js';
import { TripleStream } from '../events/stream.js';
import type { TripleSink } from '../events/triple.js';
import { type Admission, Gate, sortRecords } from './admission.js';
import { SIGHTINGS_TO_LEARN } from './document-rows.js';
import { Probe, probeFinder } from './probe.js';
import type { Streak, StreakSink } from './record-template.js';
import { Records, type Shape } from './records.js';
import { CLAIMED, READ } from './roles.js';
import { CellWriters, RowWriter } from './rows.js';
import type { Run, Spelling } from './run.js';
import { Streaks } from './streaks.js';

/** The stream keeps its last events whole, and the very last open, so the last of any records in a row must go through it. */
export const TAIL = ENDED_KEPT_WHOLE + 1;

export interface StreamPlan {
  readonly writers: readonly RowWriter[];
  readonly admission: Admission;
}

export class StreamRows implements StreakSink<StreamPlan> {
  readonly ahead = TAIL;
  readonly gate: Gate;
  private readonly ownStreaks = new Streaks<StreamPlan>(this);
  private readonly records: Records<StreamPlan>;
  private readonly prober: EventFinder;
  private readonly writers: CellWriters;
  /** Hears of streaks, each with the bytes that it is in. */
  onStreak: ((streak: Streak, bytes: Uint8Array) => void) | undefined;
  /** Plans hold while the knowledge's classes stay as they are, and this with them. */
  private untyped: unknown;

  constructor(
    private readonly finder: EventFinder,
    private readonly stream: TripleStream,
    /** The way into the stream. */
    private readonly sink: TripleSink,
    private readonly target: RowTarget,
  ) {
    this.gate = new Gate(stream);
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
    const { records, sink, streaks } = this;
    records.group(run);
    // The last record may go on after the run.
    let done = 0;
    const plans: StreamPlan[] = [];
    for (let record = 0; record < records.count - 1; record++) {
      const shape = records.shapeOf(record);
      const plan = this.planOf(shape, record);
      if (record > 0) streaks?.note(records, record, shape);
      if (!plan) plans.length = 0;
      if (!plan && this.mayDeclare(record)) {
        run.replay(done, records.starts[record + 1], sink);
        done = records.starts[record + 1];
        if (this.keepUp()) break;
      }
      if (!plan || plans.push(plan) <= TAIL) continue;
      const early = record - TAIL;
      if (done < records.starts[early]) run.replay(done, records.starts[early], sink);
      done = records.starts[this.write(records, early, plans[plans.length - 1 - TAIL]) ? early + 1 : early];
    }
    run.replay(done, run.length, sink);
  }

  isBusy(): boolean {
    return !this.stream.isIdle;
  }

  prepare(streak: Streak, { admission }: StreamPlan): boolean {
    return this.gate.opensFor(streak, admission);
  }

  take(streak: Streak, { admission }: StreamPlan, bytes: Uint8Array): number {
    this.onStreak?.(streak, bytes);
    sortRecords(this.target.builder.batch, streak);
    return this.gate.admit(streak, admission, bytes);
  }

  /** True if the plans so far have ceased to hold. */
  private keepUp(): boolean {
    const { classes, predicates } = this.prober;
    const { declaredTime } = this.finder.predicates;
    if (this.untyped === classes.untyped && declaredTime === predicates.declaredTime) return false;
    this.untyped = classes.untyped;
    if (declaredTime !== undefined) predicates.chooseTime(declaredTime);
    this.records.forgetShapes();
    this.ownStreaks.forget();
    return true;
  }

  private mayDeclare(record: number): boolean {
    const { records } = this;
    let phrase = records.starts[record];
    while (phrase < records.starts[record + 1] && !records.rolesAt(phrase).mayDeclare) phrase++;
    return phrase < records.starts[record + 1];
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
    if (!this.gate.makesWay(root, hashes)) return false;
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
