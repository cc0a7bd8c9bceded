import { Fault } from '../formats/reader.js';
import { isoText } from '../values/time.js';

/** The earliest time that a stream's next event may have. */
export function horizonOf(latest: number, maxDelay: number): number {
  return Math.floor(latest - maxDelay);
}

export function lateness(time: number, horizon: number): Fault {
  return new Fault('late', `its time ${isoText(Math.floor(time))} is late: the stream has reached ${isoText(horizon)}`);
}
