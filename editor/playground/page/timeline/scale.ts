import { DAY_MS, HOUR_MS } from '../../../../values/time.js';

/** The stretch of time in sight. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

const MARGIN = 14;
const SHORTEST_MS = 10;
const TICK_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1000, 60_000].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR_MS),
];

/** Between times and pixels. */
export class Scale {
  readonly msPerPixel: number;

  constructor(
    readonly stretch: Stretch,
    readonly width: number,
  ) {
    this.msPerPixel = Math.max(SHORTEST_MS, stretch.to - stretch.from) / Math.max(1, width - 2 * MARGIN);
  }

  x(time: number): number {
    return MARGIN + (time - this.stretch.from) / this.msPerPixel;
  }

  time(x: number): number {
    return this.stretch.from + (x - MARGIN) * this.msPerPixel;
  }

  /** Round times, at least this many pixels apart. */
  ticks(spacing: number): number[] {
    const least = spacing * this.msPerPixel;
    const step = TICK_STEPS.find((size) => size >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
    const first = Math.ceil(this.stretch.from / step);
    const count = Math.floor(this.stretch.to / step) - first + 1;
    return Array.from({ length: count }, (_, tick) => (first + tick) * step);
  }
}

/** Keeps `centre` where it is on the screen. */
export function zoomed({ from, to }: Stretch, factor: number, centre: number, whole: Stretch): Stretch {
  const length = Math.max(SHORTEST_MS, (to - from) / factor);
  return placed(centre - ((centre - from) / Math.max(1, to - from)) * length, length, whole);
}

/** A stretch of this length, as near to `from` as the whole allows. */
export function placed(from: number, length: number, whole: Stretch): Stretch {
  if (length >= whole.to - whole.from) return whole;
  const start = Math.max(whole.from, Math.min(whole.to - length, from));
  return { from: start, to: start + length };
}
