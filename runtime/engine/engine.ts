import type { RulePlan } from '../../compiler/plan.js';
import type { PlainEvent, Rejection, SourceEvent } from '../event.js';
import { pushQuads } from '../feeds/push.js';
import { QuadBlanks, type QuadOptions, QuadReader } from '../feeds/quads.js';
import type { QuadSource } from '../feeds/source.js';
import { RejectionError } from './errors.js';
import type { Kind } from './kinds.js';
import type { StartOptions } from './options.js';
import { plainTime } from './plain.js';
import { faultOf, givenId, lateness, shown } from './rejections.js';
import { type Report, reportOn } from './report.js';
import { type Blueprint, Rulebook } from './rulebook.js';
import type { PartialMatch } from './runner.js';
import { Sequencer } from './sequencer.js';
import { Restoration, type Snapshot, takeSnapshot } from './snapshot.js';

/** Rules at work on one stream. */
export class Engine {
  private readonly book: Rulebook;
  private readonly sequencer: Sequencer;
  private hasEnded = false;
  private blanks: QuadBlanks | undefined;

  /** @internal */
  constructor(
    private readonly blueprint: Blueprint,
    private readonly options: StartOptions,
  ) {
    const { maxDelay = 0, snapshot } = options;
    if (!(Number.isFinite(maxDelay) && maxDelay >= 0)) {
      throw new RangeError(`maxDelay must be a number of milliseconds, 0 or more, not ${String(maxDelay)}`);
    }
    if (options.knowledge && typeof options.knowledge.followerFor !== 'function') {
      throw new TypeError('knowledge must be a Knowledge: make one with new Knowledge(quads)');
    }
    const restoration = snapshot && new Restoration(snapshot, blueprint);
    this.book = new Rulebook(blueprint, options, (plan) => restoration?.sinceOf(plan) ?? 0);
    this.sequencer = new Sequencer(this.book, maxDelay);
    restoration?.apply(this.book, this.sequencer);
  }

  /** Calls to async services that have not finished. */
  get pendingCalls(): number {
    return this.book.host.pendingCalls;
  }

  /** The time up to which all has been handled, in epoch milliseconds; minus infinity before the stream starts. */
  get now(): number {
    return this.sequencer.settled;
  }

  /** No window closes and no deadline passes before this time; infinity if none is pending. */
  get nextDue(): number {
    return this.book.alarms.due;
  }

  /** Takes one event. It copies what the rules read, so the object may be used again. */
  push(event: PlainEvent): void {
    const { book, sequencer } = this;
    if (!this.isReady()) this.prepare();
    if (typeof event !== 'object' || event === null) {
      this.refuse(event);
      return;
    }
    const time = plainTime(event.time);
    const kind = book.kinds.ofPlain(event);
    const id = event.id ?? sequencer.arrivals + 1;
    if (kind !== null && sequencer.admits(time) && (typeof id === 'string' || id !== event.id)) {
      sequencer.pass(kind, event, id, Math.floor(time));
    } else this.pushLessUsual(event, kind, time);
  }

  /** Takes an event from one of Cepra's readers. */
  pushSource(event: SourceEvent): void {
    const { book, sequencer } = this;
    if (!this.isReady()) this.prepare();
    const { time } = event;
    if (sequencer.admits(time)) sequencer.pass(book.kinds.source(event.types), event, event.id, Math.floor(time));
    else if (time >= sequencer.horizon) sequencer.hold(event);
    else this.reject(lateness(event, time, sequencer.horizon));
  }

  /** Takes the events in RDF/JS quads, and resolves once their source has ended. */
  async pushQuads(source: QuadSource, options: QuadOptions = {}): Promise<void> {
    await pushQuads(this, this.quadReader(options), source);
  }

  /** @internal */
  quadReader(options: QuadOptions): QuadReader {
    const { needs, plan } = this.blueprint;
    const rules = { needs, prefixes: plan.prefixes, knowledge: this.options.knowledge };
    this.blanks ??= new QuadBlanks();
    return new QuadReader(rules, options, this.blanks, (rejection) => this.reject(rejection));
  }

  /** Promises that nothing earlier will come, and handles all that is due at or before this time. */
  advanceTo(time: number | string | Date): void {
    const ms = plainTime(time);
    if (Number.isNaN(ms))
      throw new TypeError(`advanceTo needs epoch milliseconds, ISO text or a Date, not ${shown(time)}`);
    this.runTo(ms);
  }

  /** The input is over: releases what `maxDelay` still holds. The clock stays at the last event. */
  end(): void {
    this.runTo(this.sequencer.latest);
    // A callback may have pushed more.
    while (!this.sequencer.isBusy && this.sequencer.waiting.length > 0) this.runTo(this.sequencer.latest);
    this.hasEnded = true;
  }

  /** Ends the input, and runs the clock on until no window or deadline is pending. */
  drain(): void {
    this.runTo(Number.POSITIVE_INFINITY);
    this.hasEnded = true;
  }

  /** Waits for all calls to async services, and rejects if one of them fails and there is no `onError`. */
  settled(): Promise<void> {
    return this.book.host.settled();
  }

  /** Counts and state for each rule. Its cost grows with the state, so it is not for every event. */
  report(): Report {
    const { book, blueprint, sequencer } = this;
    if (!sequencer.isBusy && book.failure === null) book.collect();
    const rules = book.rules.map((rule) => reportOn(rule, blueprint.strategyOf(rule.plan)));
    return { events: sequencer.arrivals, rules, warnings: book.host.warnings };
  }

  /** @internal By rule: its stores or pane streams. Those that rules share have one id. */
  stores(): Map<RulePlan, readonly { readonly id: number; readonly leaf: number }[]> {
    return new Map(this.book.rules.map(({ plan, uses }) => [plan, uses]));
  }

  /** @internal The partial matches that a rule holds now, by the nodes of its structure's drawing. */
  inspect(rule: string): readonly PartialMatch[] {
    this.book.collect();
    return this.book.rules.find(({ plan }) => plan.name === rule)?.runner.inspect?.() ?? [];
  }

  /** All that the engine needs to go on from here, as plain JSON. `start({ snapshot })` does so. */
  snapshot(): Snapshot {
    if (this.sequencer.isBusy) throw new Error('A snapshot cannot be taken from inside a callback');
    if (this.book.failure !== null) throw this.book.failure;
    return takeSnapshot(this.book, this.sequencer, this.blueprint);
  }

  private isReady(): boolean {
    return this.book.failure === null && !this.hasEnded && !this.book.isBehindSchema();
  }

  private prepare(): void {
    this.catchUpWithBook();
    if (this.hasEnded && !this.sequencer.isBusy)
      throw new Error('The input has ended: push came after end() or drain()');
  }

  private catchUpWithBook(): void {
    const { book } = this;
    if (book.failure !== null) throw book.failure;
    if (!this.sequencer.isBusy && book.isBehindSchema()) book.followSchema();
  }

  private runTo(time: number): void {
    this.catchUpWithBook();
    this.sequencer.advanceTo(time);
  }

  private pushLessUsual(event: PlainEvent, kind: Kind | null, time: number): void {
    const { sequencer } = this;
    const id = event.id === undefined || event.id === null ? sequencer.arrivals + 1 : givenId(event.id);
    if (kind === null || id === null || Number.isNaN(time)) {
      this.refuse(event);
      return;
    }
    sequencer.expect(time);
    if (sequencer.admits(time)) sequencer.pass(kind, event, id, Math.floor(time));
    else if (time >= sequencer.horizon) sequencer.hold(kind.copier.copy(event, id, kind.types, time));
    else this.reject(lateness(event, time, sequencer.horizon));
  }

  private refuse(event: unknown): void {
    this.reject(faultOf(event));
  }

  private reject(rejection: Rejection): void {
    if (!this.options.onReject) throw new RejectionError(rejection);
    this.options.onReject(rejection);
  }
}
