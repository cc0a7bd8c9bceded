// Takes events to the rules in order, and moves the clock. Calls from inside a callback wait for the event in hand.
import type { Slice } from '../events/batch.js';
import type { Fault } from '../formats/reader.js';
import type { Dispatcher } from '../runtime/dispatch/dispatcher.js';
import type { HeldEvent } from '../runtime/dispatch/held-event.js';
import type { Kind } from '../runtime/dispatch/kinds.js';
import { NO_ID } from '../runtime/dispatch/route.js';
import type { EventId } from '../runtime/state/entry.js';
import type { RankedSlice, ReorderBuffer } from '../stream/reorder-buffer.js';
import { Watermark, type WatermarkOptions } from '../stream/watermark.js';
import { DAY_MS, MAX_MS } from '../values/time.js';
import { areAllMs } from '../values/time-unit.js';
import { Holder } from './holder.js';

export class Sequencer {
  readonly holder: Holder;
  /** Its `stated` time is the one up to which all that is due has been handled, or is being. */
  readonly watermark: Watermark;
  /** The number of input events so far. */
  arrivals = 0;
  hasBegun = false;
  isBusy = false;
  /** Whether a callback has pushed an event or moved the clock. */
  private isAsked = false;
  /** How far the clock has been asked to run. */
  private requested = Number.NEGATIVE_INFINITY;
  private openUntil = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly dispatcher: Dispatcher,
    options: WatermarkOptions,
  ) {
    this.watermark = new Watermark(options);
    this.holder = new Holder(options.maxDelay);
  }

  /** All events that wait. */
  get waiting(): ReorderBuffer {
    this.holder.spill();
    return this.holder.batches;
  }

  /** Whether no event is in hand or waits. */
  get isIdle(): boolean {
    return !this.isBusy && this.waiting.size === 0;
  }

  /** Whether an event of this time is plainly in order and can go to the rules at once, so that it need not be copied. */
  admits(time: number): boolean {
    const { stated, maxDelay } = this.watermark;
    return (
      time >= stated && time <= stated + DAY_MS && maxDelay === 0 && !this.isBusy && this.holder.batches.size === 0
    );
  }

  /** Call when it `admits` this time. Until `shut`, `isOpenAt` then stands in for that, at half the cost. */
  open(time: number): void {
    this.openUntil = Math.min(Math.floor(time) + DAY_MS, MAX_MS);
  }

  /** As `open`, for events that `maxDelay` holds, after one of this time was found neither late nor early. */
  openToHold(time: number): void {
    const { watermark } = this;
    const until = Math.min(time + watermark.maxLead, time + DAY_MS, MAX_MS);
    if (this.hasBegun && !this.isBusy && watermark.maxDelay > 0 && areAllMs(watermark.stated, until))
      this.openUntil = until;
  }

  shut(): void {
    this.openUntil = Number.NEGATIVE_INFINITY;
  }

  isOpenAt(time: number): boolean {
    return (
      time <= this.openUntil &&
      time >= this.watermark.stated &&
      this.isBusy === false &&
      this.dispatcher.failure === null
    );
  }

  /** A callback may still push at the time of the event in hand. */
  lateness(time: number): Fault | null {
    const { watermark } = this;
    return watermark.lateness(time, this.hasBegun || this.isBusy ? watermark.stated : watermark.time);
  }

  /** Takes an event that need not wait. V8 tests a field against `true` or `false` faster than for its truth. */
  pass(kind: Kind, data: object, id: EventId, time: number): void {
    const { dispatcher, watermark } = this;
    this.arrivals++;
    watermark.newest = time;
    this.isBusy = true;
    try {
      const current = time >= dispatcher.alarms.due || this.hasBegun === false ? this.runUpToNewest(kind) : kind;
      watermark.stated = time;
      dispatcher.deliver(current, data, id, time);
      if (this.isAsked === true) this.catchUp();
    } finally {
      this.isBusy = false;
    }
    if (dispatcher.host.errors !== null) dispatcher.host.throwDeferred();
  }

  /** Does what `arrived` does, in fewer steps where only the wheel has anything that is due. For when it is open. */
  hold(kind: Kind, data: object, id: EventId | undefined, time: number): void {
    const { dispatcher, holder, watermark } = this;
    const { batches, wheel } = holder;
    holder.hold(holder.copyOf(kind, data, id ?? this.arrivals + 1, time));
    this.arrivals++;
    if (time > watermark.newest) watermark.newest = time;
    const limit = watermark.time;
    this.isBusy = true;
    try {
      while (this.isAsked === false && batches.size === 0 && limit < dispatcher.alarms.due) {
        if (wheel.first === null || wheel.first.time > limit) break;
        this.deliverHeld(wheel.shift());
      }
      if (this.isAsked === true || batches.size > 0 || limit >= dispatcher.alarms.due) this.catchUp();
      else if (limit > watermark.stated) dispatcher.clock.now = watermark.stated = Math.floor(limit);
    } finally {
      this.isBusy = false;
    }
    if (dispatcher.host.errors !== null) dispatcher.host.throwDeferred();
  }

  /** Takes note of an event that has been given to `holder`. */
  arrived(time: number): void {
    const { watermark } = this;
    this.arrivals++;
    if (time > watermark.newest) watermark.newest = time;
    // Most events that are out of order neither move the watermark nor have reached it.
    else if (!this.isBusy && !this.isAsked && this.holder.nextTime > watermark.time) return;
    this.run();
  }

  /** Takes events that are in order, and not late. */
  passSlice({ batch, from, to }: Slice): void {
    this.waiting.add(batch, from, to);
    this.arrivals += to - from;
    this.watermark.newest = Math.max(this.watermark.newest, batch.times[to - 1]);
    this.run();
  }

  /** Infinity runs the clock on only for as long as something is due. */
  advanceTo(time: number): void {
    if (time > this.requested) this.requested = time;
    this.run();
  }

  /** Handles what is due before the newest event, and returns its kind, which a rule's failure meanwhile would replace. */
  private runUpToNewest(kind: Kind): Kind {
    const { dispatcher } = this;
    const { kinds } = dispatcher;
    const time = this.watermark.newest;
    if (!this.hasBegun) this.begin(time);
    while (dispatcher.alarms.due <= time && !this.isAsked) this.handleInstant();
    if (this.isAsked) this.runUntil(time, true);
    return dispatcher.kinds === kinds ? kind : dispatcher.kinds.again(kind);
  }

  private handleInstant(): void {
    this.watermark.stated = this.dispatcher.alarms.due;
    this.dispatcher.handleInstant();
  }

  private run(): void {
    this.isAsked = true;
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      this.catchUp();
    } finally {
      this.isBusy = false;
    }
    if (this.dispatcher.host.errors !== null) this.dispatcher.host.throwDeferred();
  }

  /** Callbacks may push events and move the goal meanwhile. */
  private catchUp(): void {
    let goal = this.goal();
    let reached: number;
    do {
      this.runUntil(goal, goal === this.requested);
      reached = goal;
      goal = this.goal();
    } while (goal > reached);
    this.requested = Number.NEGATIVE_INFINITY;
    this.isAsked = false;
  }

  private goal(): number {
    return Math.max(this.requested, this.watermark.time);
  }

  /** `begins`: the stream starts here unless an event comes first. Merely outwaiting `maxDelay` does not start it. */
  private runUntil(limit: number, begins: boolean): void {
    const { dispatcher, holder, watermark } = this;
    const { batches, wheel } = holder;
    for (;;) {
      const next = holder.nextTime;
      const isReady = next <= limit && next < Number.POSITIVE_INFINITY;
      const until = Math.floor(isReady ? next : limit);
      if (this.hasBegun === false && (isReady || begins) && Number.isFinite(until)) this.begin(until);
      if (dispatcher.alarms.due <= until && Number.isFinite(dispatcher.alarms.due)) this.handleInstant();
      else if (!isReady) break;
      else if (batches.size === 0 || next < batches.nextTime) this.deliverHeld(wheel.shift());
      else this.deliver(batches.shift(Math.min(limit, wheel.first?.time ?? limit)) as RankedSlice);
    }
    if (this.hasBegun && Number.isFinite(limit) && limit > watermark.stated) {
      watermark.stated = Math.floor(limit);
      dispatcher.clock.now = watermark.stated;
    }
  }

  private deliverHeld(event: HeldEvent): void {
    const { dispatcher } = this;
    const { kind, table } = event.holding;
    const time = Math.floor(event.time);
    this.watermark.stated = time;
    dispatcher.deliver(table === dispatcher.kinds ? kind : dispatcher.kinds.source(event.types), event, event.id, time);
    this.holder.recycle(event);
  }

  /** Puts back what is left once a callback has pushed an event, which may have to come first. */
  private deliver({ batch, from, to, rank }: RankedSlice): void {
    const { dispatcher, watermark, arrivals } = this;
    const { times } = batch;
    for (let index = from; index < to; ) {
      const time = Math.floor(times[index]);
      while (dispatcher.alarms.due <= time && this.arrivals === arrivals) this.handleInstant();
      if (this.arrivals !== arrivals) {
        this.holder.batches.add(batch, index, to, rank);
        return;
      }
      const { kind, row, sieve } = dispatcher.kinds.ofRow(batch, index);
      row.moveTo(batch, index);
      // The last row goes to the rules in any case, and so moves the clock.
      const wanted =
        sieve === null || index === to - 1 ? index : sieve.skip(row, dispatcher.seq, to - 1, dispatcher.alarms.due);
      if (wanted > index) {
        dispatcher.seq += wanted - index;
        index = wanted;
      } else {
        watermark.stated = time;
        dispatcher.deliver(kind, row, NO_ID, time);
        index++;
      }
    }
    dispatcher.checkMemory();
  }

  private begin(time: number): void {
    this.hasBegun = true;
    this.dispatcher.clock.now = time;
    for (const { runner } of this.dispatcher.rules) runner.begin(time);
  }
}
