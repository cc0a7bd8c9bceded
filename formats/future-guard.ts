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
    const fault = futureFault(time, latest, this.machineTime);
    if (fault) {
      this.sink.reject(rejectionOf(event, fault));
      return;
    }
    this.latest = Math.max(latest, time);
    this.sink.event(event);
  }

  reject(rejection: InputRejection): void {
    this.sink.reject(rejection);
  }
}

export function futureFault(time: number, latest: number, machineTime: () => number = Date.now): Fault | null {
  if (time <= latest + DAY_MS || time <= machineTime() + DAY_MS) return null;
  const message = `its time ${isoText(time)} is more than a day past both the event before it and this machine's clock`;
  return new Fault('far-future', message);
}
