import type { Numeric } from './number.js';

export const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export const UNIT_NAMES: Readonly<Record<TimeUnit, string>> = {
  s: 'seconds',
  ms: 'milliseconds',
  us: 'microseconds',
  ns: 'nanoseconds',
};

/** The unit in which a number would be a date of our time. `earlier` is a time that the same input had before. */
export function likelyUnit(number: number, earlier: number | undefined): TimeUnit {
  if (number > 1e14) return number > 1e17 ? 'ns' : 'us';
  // Milliseconds that count from zero reach the range of seconds after twelve days.
  const countsFromZero = earlier !== undefined && earlier < 1e10;
  return number >= 1e9 && number < 1e10 && !countsFromZero ? 's' : 'ms';
}

/** Whether no number between these could look like another unit, in an input whose times so far lie between them. */
export function areAllMs(least: number, most: number): boolean {
  return most < 1e10 || (least >= 1e10 && most <= 1e14);
}

export function inMilliseconds(number: Numeric, unit: TimeUnit): number {
  switch (unit) {
    case 's':
      // By way of whole microseconds, since 1.001 * 1000 falls just short of 1001.
      return Math.round(Number(number) * 1e6) / 1e3;
    case 'ms':
      return Number(number);
    case 'us':
      return Number(number) / 1e3;
    case 'ns':
      return (typeof number === 'bigint' ? Number(number / 1000n) : number / 1e3) / 1e3;
  }
}
