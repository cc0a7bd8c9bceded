// Puts events in order and moves the clock. Calls from inside a callback wait until the engine can take them.
import type { SourceEvent } from '../event.js';
import type { EventId } from './entry.js';
import type { Kind } from './kinds.js';
import { isMemoryShort } from './memory.js';
import type { Rulebook } from './rulebook.js';
import { WaitingRoom } from './waiting-room.js';

const WAITING_BETWEEN_MEMORY_CHECKS = 20_000;

export class Sequencer {
  readonly waiting = new WaitingRoom();
  /** The number of input events so far. */
  arrivals = 0;
  /** The latest time of any input event. */
  latest = Number.NEGATIVE_INFINITY;
  /** All that is due up to here has been handled, or is being. */
  settled = Number.NEGATIVE_INFINITY;
  hasBegun = false;
  isBusy = false;
  /** Whether a callback has pushed an event or moved the clock. */
  private isAsked = false;
  /** How far a callback has asked the clock to run. */
  private requested = Number.NEGATIVE_INFINITY;
  private nextMemoryCheck = WAITING_BETWEEN_MEMORY_CHECKS;

  constructor(
    private readonly book: Rulebook,
    private readonly maxDelay: number,
  ) {}

  /** The earliest time that an event may still have. */
  get horizon(): number {
    return this.hasBegun || this.isBusy ? this.settled : Math.floor(this.latest - this.maxDelay);
  }

  /** Whether an event of this time can go to the rules at once, so that it need not be copied. */
  admits(time: number): boolean {
    return time >= this.settled && this.hasBegun && this.maxDelay === 0 && !this.isBusy && this.waiting.length === 0;
  }

  /** With no `maxDelay`, the first event starts the stream and need not wait either. */
  expect(time: number): void {
    if (!this.hasBegun && this.maxDelay === 0) this.begin(Math.floor(time));
  }

  pass(kind: Kind, data: object, id: EventId, time: number): void {
    const { book } = this;
    this.arrivals++;
    this.latest = time;
    this.isBusy = true;
    try {
      const current = time >= book.alarms.due ? this.runUpTo(time, kind) : kind;
      this.settled = time;
      book.deliver(current, data, id, time);
      if (this.isAsked) this.catchUp();
    } finally {
      this.isBusy = false;
    }
    if (book.host.errors !== null) book.host.throwDeferred();
  }

  /** Handles what is due before an event, and returns its kind, which a rule's failure meanwhile would replace. */
  private runUpTo(time: number, kind: Kind): Kind {
    const { book } = this;
    const { kinds } = book;
    while (book.alarms.due <= time && !this.isAsked) this.handleInstant();
    if (this.isAsked) this.runUntil(time, true);
    return book.kinds === kinds ? kind : book.kinds.again(kind);
  }

  private handleInstant(): void {
    this.settled = this.book.alarms.due;
    this.book.handleInstant();
  }

  hold(event: SourceEvent): void {
    if (this.waiting.length === this.nextMemoryCheck) this.checkMemory();
    this.waiting.push({ event, time: event.time, arrival: this.arrivals++ });
    if (event.time > this.latest) this.latest = event.time;
    this.run();
  }

  private checkMemory(): void {
    const { length } = this.waiting;
    if (isMemoryShort()) {
      const remedy = 'Shorten the delay (--max-delay, maxDelay), or give Node more memory';
      throw new RangeError(`${length.toLocaleString('en')} events wait to be put in order. ${remedy}.`);
    }
    this.nextMemoryCheck = length + WAITING_BETWEEN_MEMORY_CHECKS;
  }

  /** Infinity runs the clock on only for as long as something is due. */
  advanceTo(time: number): void {
    if (time > this.requested) this.requested = time;
    this.run();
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
    if (this.book.host.errors !== null) this.book.host.throwDeferred();
  }

  private catchUp(): void {
    let reached = Number.NEGATIVE_INFINITY;
    for (
      let goal = this.goal();
      goal > reached || (this.waiting.peek()?.time ?? Number.NaN) <= goal;
      goal = this.goal()
    ) {
      this.runUntil(goal, goal === this.requested);
      reached = goal;
    }
    this.requested = Number.NEGATIVE_INFINITY;
    this.isAsked = false;
  }

  private goal(): number {
    return Math.max(this.requested, this.latest - this.maxDelay, this.settled);
  }

  /** `begins`: the stream starts here unless an event comes first. Merely outwaiting `maxDelay` does not start it. */
  private runUntil(limit: number, begins: boolean): void {
    const { book, waiting } = this;
    for (;;) {
      const next = waiting.peek();
      const isReady = next !== undefined && next.time <= limit;
      const until = Math.floor(isReady ? next.time : limit);
      if (!this.hasBegun && (isReady || begins) && Number.isFinite(until)) this.begin(until);
      if (book.alarms.due <= until && Number.isFinite(book.alarms.due)) this.handleInstant();
      else if (isReady) {
        waiting.pop();
        this.settled = until;
        book.deliver(book.kinds.source(next.event.types), next.event, next.event.id, until);
      } else break;
    }
    if (this.hasBegun && Number.isFinite(limit) && limit > this.settled) {
      this.settled = Math.floor(limit);
      book.clock.now = this.settled;
    }
  }

  private begin(time: number): void {
    this.hasBegun = true;
    this.book.clock.now = time;
    for (const { runner } of this.book.rules) runner.begin(time);
  }
}
