import { memoize } from './memo.js';
import { DAY_MS, MAX_MS } from './time.js';

const REMEMBERED_DAYS = 4096;
const OFFSET = /GMT([+-])(\d\d):(\d\d)(?::(\d\d))?/;

/** A zone's offsets within one day: `before` up to the instant `change`, then `after`. */
interface Day {
  readonly before: number;
  readonly change: number;
  readonly after: number;
}

export function isZone(zone: string): boolean {
  return formatFor(zone) !== null;
}

/** Turns an instant into the one at which UTC shows what the zone's clocks show. Null for an unknown zone. */
export function wallClock(zone: string): ((ms: number) => number) | null {
  const format = formatFor(zone);
  if (format === null) return null;
  const dayAt = memoize(REMEMBERED_DAYS, (day: number) => surveyDay(format, day * DAY_MS));
  return (ms) => {
    const day = dayAt(Math.floor(ms / DAY_MS));
    return ms + (ms < day.change ? day.before : day.after);
  };
}

function formatFor(timeZone: string): Intl.DateTimeFormat | null {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return null;
  }
}

function surveyDay(format: Intl.DateTimeFormat, start: number): Day {
  let earlier = start;
  let change = Math.min(start + DAY_MS, MAX_MS);
  const before = offsetAt(format, earlier);
  const after = offsetAt(format, change);
  while (before !== after && change - earlier > 1) {
    const middle = earlier + Math.floor((change - earlier) / 2);
    if (offsetAt(format, middle) === before) earlier = middle;
    else change = middle;
  }
  return { before, change, after };
}

function offsetAt(format: Intl.DateTimeFormat, ms: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(format.format(ms)) ?? [];
  return ((+hours * 60 + +minutes) * 60 + +seconds) * (sign === '-' ? -1000 : 1000);
}
