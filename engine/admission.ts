// Checks events. Those that cannot go straight to the rules are rejected, or wait for the watermark or the clock.
import type { PlainEvent, Rejection, SourceEvent } from '../events/event.js';
import { plainTime } from '../runtime/access/plain.js';
import type { Dispatcher } from '../runtime/dispatch/dispatcher.js';
import type { Kind } from '../runtime/dispatch/kinds.js';
import type { EventId } from '../runtime/state/entry.js';
import { RejectionError } from '../runtime/state/errors.js';
import type { SavedClock } from '../stream/saved-clock.js';
import { LiveClock, UNNAMED } from './live.js';
import type { SourceName, StartOptions } from './options.js';
import { faultOf, givenId, shown, untimely, wrongUnit } from './rejections.js';
import type { Sequencer } from './sequencer.js';

export class Admission {
  /** Set once the engine is live or has named sources. */
  clock: LiveClock | undefined = undefined;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly sequencer: Sequencer,
    private readonly options: StartOptions,
  ) {}

  startClock(saved?: SavedClock): LiveClock {
    this.clock ??= new LiveClock(this.dispatcher, this.sequencer, this.options, saved);
    return this.clock;
  }

  admitPlain(event: PlainEvent, source: SourceName | undefined): void {
    const { dispatcher, sequencer } = this;
    const time = plainTime(event.time, this.options.timeUnit);
    const kind = dispatcher.kinds.ofPlain(event);
    const id = event.id ?? sequencer.arrivals + 1;
    const isIdPlain = typeof id === 'string' || id !== event.id;
    if (source === undefined && kind !== null && isIdPlain && sequencer.admits(time)) {
      if (this.mayOpen(event, time)) sequencer.open(time);
      sequencer.pass(kind, event, id, Math.floor(time));
    } else this.admitUnusual(event, kind, time, source);
  }

  /** The next events need few checks, unless their times need converting or a new schema could change their kinds. */
  private mayOpen(event: PlainEvent, time: number): boolean {
    return time === event.time && (this.options.timeUnit ?? 'ms') === 'ms' && this.dispatcher.knowledge === null;
  }

  private admitUnusual(event: PlainEvent, kind: Kind | null, time: number, source: SourceName | undefined): void {
    const { sequencer } = this;
    const id = event.id === undefined || event.id === null ? sequencer.arrivals + 1 : givenId(event.id);
    const { watermark } = sequencer;
    const ofUnit = this.options.timeUnit ? null : wrongUnit(event.time, Math.max(watermark.newest, watermark.stated));
    if (kind === null || id === null || (Number.isNaN(time) && !ofUnit)) {
      this.refuse(event);
      return;
    }
    const clock = source === undefined ? this.clock : this.startClock();
    const fault =
      ofUnit ?? (clock ? clock.hear(nameOf(source), time) : (sequencer.lateness(time) ?? watermark.earliness(time)));
    if (fault) this.reject(untimely(event, fault));
    else if (clock) this.admitByClock(clock, kind, event, id, time);
    else if (watermark.maxDelay === 0 && sequencer.isIdle) sequencer.pass(kind, event, id, Math.floor(time));
    else {
      if (this.mayOpen(event, time)) sequencer.openToHold(time);
      sequencer.holder.hold(sequencer.holder.copyOf(kind, event, id, time));
      sequencer.arrived(time);
    }
  }

  /** A sorted document's events may leap ahead. */
  admitRead(event: SourceEvent, isSorted: boolean): void {
    const { sequencer, clock } = this;
    const { time } = event;
    const fault = clock
      ? clock.hear(UNNAMED, time)
      : (sequencer.lateness(time) ?? (isSorted ? null : sequencer.watermark.earliness(time)));
    if (fault) this.reject(untimely(event, fault));
    else {
      sequencer.holder.holdSource(event, this.dispatcher.kinds);
      sequencer.arrived(time);
      clock?.release();
    }
  }

  refuse(event: unknown): void {
    this.reject(faultOf(event, this.options.timeUnit));
  }

  reject(rejection: Rejection): void {
    if (!this.options.onReject) throw new RejectionError(rejection);
    this.options.onReject(rejection);
  }

  private admitByClock(clock: LiveClock, kind: Kind, event: PlainEvent, id: EventId, time: number): void {
    const { sequencer } = this;
    const until = clock.time;
    if (time <= until && sequencer.isIdle) sequencer.pass(kind, event, id, Math.floor(time));
    else {
      sequencer.holder.holdInBatch(sequencer.holder.copyOf(kind, event, id, time));
      sequencer.arrived(time);
    }
    clock.release(until);
  }
}

export function nameOf(source: SourceName | undefined): string {
  if (typeof source === 'string') return source;
  if (typeof source === 'number') return String(source);
  if (source === undefined) return UNNAMED;
  throw new TypeError(`A source is named by text or a number, not ${shown(source)}`);
}
