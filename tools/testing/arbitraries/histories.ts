// Histories for the generated rules: the types `A` to `D`, the keys `k` and `j`, and the value `v`.
import fc from 'fast-check';
import type { PlainEvent } from '../../../index.js';
import { weighted } from './choices.js';

/** An input event with an id, and its time in milliseconds. */
export type TimedEvent = PlainEvent & { readonly id: string; readonly time: number };

export interface Draft {
  readonly type: string | readonly string[];
  /** Milliseconds since the event before it. */
  readonly pause: number;
  /** Those that are undefined are left out. */
  readonly properties: Readonly<Record<string, unknown>>;
}

/** Numbers the events `e1`, `e2`, … and adds up their pauses. */
export function timeline(drafts: readonly Draft[], start = 0): TimedEvent[] {
  let time = start;
  return drafts.map(({ type, pause, properties }, i) => {
    time += pause;
    const present = Object.entries(properties).filter(([, value]) => value !== undefined);
    return { id: `e${i + 1}`, type, time, ...Object.fromEntries(present) };
  });
}

const key = weighted<unknown>([36, 1], [18, 2], [3, undefined], [2, '1'], [1, '2'], [1, '01'], [1, true], [1, [1, 2]]);
const value = weighted<unknown>(
  ...[1, 2, 3, 4].map((number) => [12, number] as const),
  ...[0, -1, 2.5, 10, undefined, undefined, null, '3', '10', '2.0', 'x', true].map((odd) => [1, odd] as const),
);

const draft: fc.Arbitrary<Draft> = fc.record({
  type: weighted<Draft['type']>([11, 'A'], [10, 'B'], [7, 'C'], [1, 'D'], [2, ['A', 'B']], [1, ['C', 'B']]),
  // Windows are whole seconds, so these put events on their edges and a millisecond to either side.
  pause: weighted([12, 0], [14, 1000], [4, 500], [2, 1], [2, 999], [3, 2000], [1, 3000], [1, 10_000]),
  properties: fc.record({ k: key, j: key, v: value }),
});

export interface HistoryOptions {
  /** The default is 18. */
  readonly maxLength?: number;
}

/** Events in order of time, with ties, missing keys, mixed kinds of value and several types at once. */
export function histories({ maxLength = 18 }: HistoryOptions = {}): fc.Arbitrary<TimedEvent[]> {
  const half = fc.noBias(fc.array(draft, { maxLength: maxLength >> 1, size: 'max' }));
  const rest = fc.noBias(fc.array(draft, { maxLength: maxLength - (maxLength >> 1), size: 'max' }));
  // Two halves make very short histories rare, and can still shrink to nothing.
  return fc
    .tuple(half, rest, weighted([4, 0], [1, -5000], [1, 1_800_000_000_000]))
    .map(([early, late, start]) => timeline([...early, ...late], start));
}
