// Why `push` refuses an event.
import { isoText } from '../../values/time.js';
import type { PlainEvent, Rejection, SourceEvent } from '../event.js';
import { plainTime, typesOf } from './plain.js';

export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' && value !== null && !(value instanceof Date) ? 'an object' : String(value);
}

/** Null for what cannot be an id. */
export function givenId(id: unknown): string | null {
  return ['string', 'number', 'bigint'].includes(typeof id) ? String(id) : null;
}

export function faultOf(event: unknown): Rejection {
  if (typeof event !== 'object' || event === null) {
    return { cause: 'malformed', message: `An event must be an object, not ${shown(event)}`, event };
  }
  if ('termType' in event && event.termType === 'Quad') {
    return { cause: 'malformed', message: 'A quad is no event: give quads to pushQuads', event };
  }
  const { id, type, time } = event as PlainEvent;
  const subject = givenId(id) === null ? 'An event' : `Event ${id}`;
  const fault = (cause: string, what: string): Rejection => ({ cause, message: `${subject} ${what}`, event });
  if (time === undefined || time === null) return fault('no-time', 'has no time');
  if (Number.isNaN(plainTime(time))) {
    return fault('bad-time', `has ${shown(time)} for its time: give epoch milliseconds, ISO text or a Date`);
  }
  if (typesOf(type) === null)
    return fault('malformed', `has ${shown(type)} for its type: give a name or a list of names`);
  return fault('malformed', `has ${shown(id)} for its id: give text or a number`);
}

export function lateness(event: PlainEvent | SourceEvent, time: number, horizon: number): Rejection {
  const subject = event.id === undefined || event.id === null ? 'An event' : `Event ${String(event.id)}`;
  const message = `${subject} at ${isoText(Math.floor(time))} is late: the stream has reached ${isoText(horizon)}`;
  return { cause: 'late', message, event };
}
