// Which events of a stream come too late or too early. Every host asks here.
import type { EventBatch } from '../events/batch.js';
import { Fault, type InputRejection, rejectionOf } from '../formats/reader.js';
import { DAY_MS, isoText } from '../values/time.js';
import { isSorted, sortedByTime, withoutOriginals } from './sort.js';

/** Published streams are seldom exactly in order. */
export const DEFAULT_MAX_DELAY = 5000;

export interface WatermarkOptions {
  /** How far out of order an event may be. A document's may be by any amount. */
  readonly maxDelay: number;
  /** How far an event may be past both the stream and the machine's clock. The default is a day. */
  readonly maxLead?: number;
  readonly machineTime?: () => number;
}

export const DOCUMENT: WatermarkOptions = { maxDelay: Number.POSITIVE_INFINITY, maxLead: Number.POSITIVE_INFINITY };

/** How far one stream has come. */
export class Watermark {
  /** The time of its newest event. */
  newest = Number.NEGATIVE_INFINITY;
  /** A time that the stream has reached by other means than its events, such as a clock. */
  stated = Number.NEGATIVE_INFINITY;
  maxDelay: number;
  readonly maxLead: number;
  private readonly machineTime: () => number;
  /** Whether the last event was ahead of the machine's clock. */
  private wasAhead = true;

  constructor({ maxDelay, maxLead = DAY_MS, machineTime = Date.now }: WatermarkOptions) {
    this.maxDelay = maxDelay;
    this.maxLead = maxLead;
    this.machineTime = machineTime;
  }

  /** No later event is put before this time, so those up to it can go to the rules. */
  get time(): number {
    return Math.max(this.newest - this.maxDelay, this.stated);
  }

  /** Events of the watermark's own millisecond are in time. */
  lateness(time: number, watermark = this.time): Fault | null {
    if (time >= Math.floor(watermark)) return null;
    return new Fault('late', `its time ${isoText(time)} is late: the stream has reached ${isoText(watermark)}`);
  }

  /** An event this far ahead would make all others late. The first has nothing to be compared with. */
  earliness(time: number): Fault | null {
    const { maxLead } = this;
    const reached = Math.max(this.newest, this.stated);
    if (time <= reached + maxLead || reached === Number.NEGATIVE_INFINITY) return null;
    if (time <= this.machineTime() + maxLead) return null;
    const lead = maxLead === DAY_MS ? 'a day' : `${maxLead} ms`;
    const message = `its time ${isoText(time)} is more than ${lead} past both the event before it and this machine's clock`;
    return new Fault('far-future', message);
  }

  /**
   * Judges a batch's events in the order of their arrival, and gives those that are in time, sorted. The result does
   * not depend on where the stream was cut into batches. It takes the batch over.
   * A lone event after `present` moves nothing, or one wrong clock would make a live feed late.
   */
  admit(
    batch: EventBatch,
    reject: (rejection: InputRejection) => void,
    present = Number.POSITIVE_INFINITY,
  ): EventBatch {
    const { times, length } = batch;
    if (length > 0 && this.isPlain(times[0], times[length - 1], present) && isSorted(batch)) {
      this.newest = Math.max(this.newest, times[length - 1]);
      this.wasAhead = false;
      return withoutOriginals(batch);
    }
    let admitted: number[] | null = null;
    for (let row = 0; row < length; row++) {
      const time = times[row];
      const watermark = this.time;
      const isUsual = time >= watermark && time <= this.newest + this.maxLead;
      const fault = isUsual ? null : (this.lateness(time) ?? this.earliness(time));
      if (fault !== null) {
        admitted ??= Array.from({ length: row }, (_, earlier) => earlier);
        reject(rejectionAt(batch, row, fault));
        continue;
      }
      admitted?.push(row);
      const isAhead = time > present;
      const isLone = isAhead && !this.wasAhead;
      this.wasAhead = isAhead;
      if (time > this.newest && !isLone) this.newest = time;
      // Within the watermark's millisecond, it follows what may have gone to the rules already.
      else if (time < watermark) times[row] = watermark;
    }
    return sortedByTime(batch, admitted);
  }

  /** Whether sorted events from `first` to `last` are all in time. */
  private isPlain(first: number, last: number, present: number): boolean {
    return first >= this.time && last <= this.newest + this.maxLead && last <= present;
  }
}

export function rejectionAt(batch: EventBatch, row: number, fault: Fault): InputRejection {
  const { file } = batch.schemas[batch.schemaOf[row]];
  return rejectionOf({ file, line: batch.lines[row], text: batch.originalOf?.(row) ?? '' }, fault);
}
