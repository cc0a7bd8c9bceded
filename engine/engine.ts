import type { ProgramPlan, RulePlan } from '../compiler/plan.js';
import type { Slice } from '../events/batch.js';
import type { PlainEvent, Rejection, SourceEvent } from '../events/event.js';
import { Interner } from '../runtime/access/interner.js';
import { plainTime } from '../runtime/access/plain.js';
import { Dispatcher } from '../runtime/dispatch/dispatcher.js';
import type { Blueprint } from '../runtime/dispatch/lineup.js';
import type { Report } from '../runtime/rules/report.js';
import type { PartialMatch } from '../runtime/state/runner.js';
import type { Use } from '../runtime/state/sharing.js';
import type { SourceReport } from '../stream/clock.js';
import type { TimeUnit } from '../values/time-unit.js';
import { Admission, nameOf } from './admission.js';
import { pushQuads } from './feeds/push.js';
import { QuadBlanks } from './feeds/quad-blanks.js';
import { type QuadOptions, QuadReader } from './feeds/quads.js';
import type { QuadSource } from './feeds/source.js';
import type { LiveClock } from './live.js';
import { checkOptions, type PushOptions, type StartOptions } from './options.js';
import { shown } from './rejections.js';
import { replaceRules } from './replace.js';
import { type Counted, countsOf, holdingsOf, type RuleLoad, reportOf } from './reports.js';
import { restore } from './restore.js';
import { Sequencer } from './sequencer.js';
import { asJson, capture, inPieces, type Snapshot } from './snapshot.js';

/** What `compile` gives. */
export interface CompiledRules {
  readonly plan: ProgramPlan;
  /** @internal */
  readonly blueprint: Blueprint;
}

/** Rules at work on one stream. */
export class Engine {
  private readonly dispatcher: Dispatcher;
  private readonly sequencer: Sequencer;
  private readonly timeUnit: TimeUnit;
  private readonly admission: Admission;
  private readonly interner = new Interner();
  private hasEnded = false;
  private blanks: QuadBlanks | undefined;

  /** @internal */
  constructor(
    blueprint: Blueprint,
    private readonly options: StartOptions,
  ) {
    checkOptions(options, blueprint.plan);
    const { maxDelay = 0, maxLead, timeUnit = 'ms', snapshot } = options;
    const paused = new Set(options.paused);
    this.timeUnit = timeUnit;
    this.dispatcher = new Dispatcher(blueprint, options);
    this.sequencer = new Sequencer(this.dispatcher, { maxDelay, maxLead });
    this.admission = new Admission(this.dispatcher, this.sequencer, options);
    const clock = snapshot && restore(this.dispatcher, this.sequencer, snapshot, paused);
    if (!snapshot) replaceRules(this.dispatcher, this.sequencer, blueprint, paused);
    if (clock || options.clock === 'live' || options.sources) this.admission.startClock(clock);
  }

  /** Calls to async services that have not finished. */
  get pendingCalls(): number {
    return this.dispatcher.host.pendingCalls;
  }

  /** The time up to which all has been handled, in epoch milliseconds; minus infinity before the stream starts. */
  get now(): number {
    return this.sequencer.watermark.stated;
  }

  /** The clock alone causes no detection before this time; infinity if no window or deadline is pending. */
  get nextDue(): number {
    return this.dispatcher.alarms.due;
  }

  /** The sources that the clock follows, if the engine is live or any has been named. */
  get sources(): SourceReport[] {
    return this.clock?.sources ?? [];
  }

  /** @internal */
  get clock(): LiveClock | undefined {
    return this.admission.clock;
  }

  /** Takes one event. It copies what the rules read, so the object may be used again. */
  push(event: PlainEvent, options?: PushOptions): void {
    // V8 inlines this into the caller's loop, and whatever it calls takes room from the caller's own functions.
    const { sequencer } = this;
    const time = typeof event === 'object' ? event?.time : null;
    if (typeof time === 'number' && options === undefined && sequencer.isOpenAt(time)) {
      const { type, id } = event;
      const { kinds } = this.dispatcher;
      const kind = (typeof type === 'string' ? kinds.plainByType[type] : undefined) ?? kinds.ofPlain(event);
      if (kind !== null && (id === undefined || typeof id === 'string')) {
        if (sequencer.watermark.maxDelay > 0) sequencer.hold(kind, event, id, time);
        else sequencer.pass(kind, event, id ?? sequencer.arrivals + 1, Math.floor(time));
        return;
      }
    }
    this.pushChecked(event, options);
  }

  private pushChecked(event: PlainEvent, options?: PushOptions): void {
    this.sequencer.shut();
    if (!this.isReady()) this.prepare();
    if (typeof event !== 'object' || event === null) this.admission.refuse(event);
    else this.admission.admitPlain(event, options?.source);
  }

  /** @internal Takes an event that has been read. A sorted document's may leap ahead. */
  pushSource(event: SourceEvent, isSorted = true): void {
    const { dispatcher, sequencer } = this;
    if (!this.isReady()) this.prepare();
    const { time } = event;
    if (!sequencer.admits(time)) this.admission.admitRead(event, isSorted);
    else sequencer.pass(dispatcher.kinds.source(event.types), event, event.id, Math.floor(time));
  }

  /** @internal Takes events that `stream/` has put in order. */
  pushSlice(slice: Slice): void {
    if (!this.isReady()) this.prepare();
    const fault = this.sequencer.lateness(slice.batch.times[slice.from]);
    if (fault) throw new RangeError(`A slice is out of order: ${fault.message}`);
    this.interner.meet(slice);
    this.sequencer.passSlice(slice);
  }

  /** Takes the events in RDF/JS quads, and resolves once their source has ended. */
  async pushQuads(source: QuadSource, options: QuadOptions = {}): Promise<void> {
    await pushQuads(this, this.quadReader(options), source);
  }

  /** @internal */
  quadReader(options: QuadOptions): QuadReader {
    // Only RDF has datatypes for made events to keep, so other input does not pay for them.
    const keeping = this.dispatcher.blueprint.keeping({ withLiterals: true });
    if (keeping.plan !== this.dispatcher.blueprint.plan && !this.sequencer.isBusy) {
      this.replace({ plan: keeping.plan, blueprint: keeping });
    }
    const { needs, plan } = this.dispatcher.blueprint;
    const rules = { needs, prefixes: plan.prefixes, knowledge: this.options.knowledge };
    this.blanks ??= new QuadBlanks();
    const reader = new QuadReader(rules, options, this.blanks, (rejection) => this.reject(rejection));
    this.clock?.watch(reader, this);
    return reader;
  }

  /** @internal */
  reject(rejection: Rejection): void {
    this.admission.reject(rejection);
  }

  /**
   * Promises that nothing earlier will come, and handles all that is due at or before this time. With a source, it is
   * a heartbeat: the promise is for that source alone.
   */
  advanceTo(time: number | string | Date, { source }: PushOptions = {}): void {
    const ms = plainTime(time, this.timeUnit);
    if (Number.isNaN(ms))
      throw new TypeError(`advanceTo needs epoch milliseconds, ISO text or a Date, not ${shown(time)}`);
    if (source === undefined) {
      this.runTo(ms);
      this.clock?.follow(ms);
    } else {
      if (!this.isReady()) this.prepare();
      this.sequencer.shut();
      this.admission.startClock().heartbeat(nameOf(source), ms);
    }
  }

  /** The input is over: releases what `maxDelay` still holds. The clock stays at the last event. */
  end(): void {
    this.clock?.stop();
    this.runTo(this.sequencer.watermark.newest);
    // A callback may have pushed more.
    while (!this.sequencer.isBusy && this.sequencer.waiting.size > 0) this.runTo(this.sequencer.watermark.newest);
    this.endInput();
  }

  /** Ends the input, and runs the clock on until no window or deadline is pending. */
  drain(): void {
    this.clock?.stop();
    this.runTo(Number.POSITIVE_INFINITY);
    this.endInput();
  }

  /** Ends the input and stops a live clock, but releases nothing. A snapshot can still be taken. */
  close(): void {
    this.clock?.stop();
    this.endInput();
  }

  /** Waits for all calls to async services, and rejects if one of them fails and there is no `onError`. */
  settled(): Promise<void> {
    return this.dispatcher.host.settled();
  }

  /** Counts and state for each rule. Its cost grows with the state, so it is not for every event. */
  report(): Report {
    return reportOf(this.dispatcher, this.sequencer);
  }

  /** @internal By name: what each rule has counted. Unlike `report`, this costs nothing for the state. */
  counts(): Map<string, Counted> {
    return countsOf(this.dispatcher);
  }

  /** @internal By name: all that each rule holds, including what the next sweep would drop. */
  sizes(): Map<string, number> {
    return new Map(this.dispatcher.rules.map((rule) => [rule.plan.name, rule.size() + rule.keys()]));
  }

  /** @internal By name. Up to `mostSwept` in all, it leaves out what cannot matter any more, which takes a sweep. */
  holdings(mostSwept: number): Map<string, RuleLoad> {
    return holdingsOf(this.dispatcher, mostSwept);
  }

  /** @internal By rule: its stores or pane streams. Those that rules share have one id. */
  stores(): Map<RulePlan, readonly Pick<Use<unknown>, 'id' | 'leaf' | 'node'>[]> {
    return new Map(this.dispatcher.rules.map(({ plan, uses }) => [plan, uses]));
  }

  /** @internal The partial matches that a rule holds now, by the nodes of its structure's drawing. */
  inspect(rule: string): readonly PartialMatch[] {
    this.dispatcher.collect();
    return this.dispatcher.rules.find(({ plan }) => plan.name === rule)?.runner.inspect?.() ?? [];
  }

  /** All that the engine needs to go on from here, as plain JSON. `start({ snapshot })` does so. */
  snapshot(): Snapshot {
    this.checkIdle('A snapshot cannot be taken');
    this.dispatcher.collect();
    return asJson(capture(this.dispatcher, this.sequencer, this.clock?.save()));
  }

  /**
   * The snapshot of this moment as short texts without line breaks, for a large state. Each is made when it is asked
   * for, and the engine may go on meanwhile. `start({ snapshot })` takes them in the same order.
   */
  snapshotInPieces(): Generator<string> {
    this.checkIdle('A snapshot cannot be taken');
    return inPieces(capture(this.dispatcher, this.sequencer, this.clock?.save()));
  }

  /**
   * Goes on with other rules. Those that have not changed keep their state, and the others start afresh. The paused
   * rules and the tables stay as they are unless given. If the new rules cannot run, it throws and nothing has changed.
   */
  replace(program: CompiledRules, { paused, tables }: Pick<StartOptions, 'paused' | 'tables'> = {}): void {
    const { dispatcher } = this;
    if (program?.blueprint === undefined) throw new TypeError('replace needs a program: make one with compile(rules)');
    this.checkIdle('The rules cannot be replaced');
    checkOptions(this.options, program.plan);
    const { withLiterals } = dispatcher.blueprint.evidence;
    const blueprint = program.blueprint.keeping({ withEvents: this.options.withEvents, withLiterals });
    const takeTables = dispatcher.host.tables.prepare(program.plan, tables);
    replaceRules(dispatcher, this.sequencer, blueprint, new Set(paused ?? dispatcher.paused));
    takeTables();
    dispatcher.host.throwDeferred();
  }

  private endInput(): void {
    this.hasEnded = true;
    this.sequencer.shut();
  }

  private checkIdle(refusal: string): void {
    if (this.sequencer.isBusy) throw new Error(`${refusal} from inside a callback`);
    if (this.dispatcher.failure !== null) throw this.dispatcher.failure;
  }

  private isReady(): boolean {
    return this.dispatcher.failure === null && !this.hasEnded && !this.dispatcher.isBehindSchema();
  }

  private prepare(): void {
    this.followSchema();
    if (this.hasEnded && !this.sequencer.isBusy)
      throw new Error('The input has ended: push came after end(), drain() or close()');
  }

  private followSchema(): void {
    const { dispatcher } = this;
    if (dispatcher.failure !== null) throw dispatcher.failure;
    if (!this.sequencer.isBusy && dispatcher.isBehindSchema()) dispatcher.followSchema();
  }

  private runTo(time: number): void {
    this.followSchema();
    this.sequencer.advanceTo(time);
  }
}
