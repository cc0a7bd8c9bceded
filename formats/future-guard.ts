import { DAY_MS, isoText } from '../values/time.js';
import { type EventSink, Fault, type InputEvent, type InputRejection, rejectionOf } from './reader.js';

/** Keeps out of a stream an event so far ahead that all after it would be late. */
export class FutureGuard implements EventSink {
  constructor(
    private readonly sink: EventSink,
    /** The latest time that the stream has reached, if it has begun. */
    private latest?: number,
    private readonly machineTime: () => number = Date.now,
  ) {}

  event(event: InputEvent): void {
    const { time } = event;
    const latest = this.latest ?? time;
    if (time > latest + DAY_MS && time > this.machineTime() + DAY_MS) {
      const stamp = isoText(time);
      const message = `its time ${stamp} is more than a day past both the event before it and this machine's clock`;
      this.sink.reject(rejectionOf(event, new Fault('far-future', message)));
      return;
    }
    this.latest = Math.max(latest, time);
    this.sink.event(event);
  }

  reject(rejection: InputRejection): void {
    this.sink.reject(rejection);
  }
}
