import type { Once } from '../../compiler/plan.js';
import { joinKeys, type Key, keyOf } from '../../values/key.js';
import type { Value } from '../../values/value.js';

const SMALLEST_SWEEP = 64;

export function keyOfAll(values: readonly Value[]): Key | null {
  let key = values.length === 0 ? 0 : keyOf(values[0]);
  for (let i = 1; i < values.length; i++) key = joinKeys(key, keyOf(values[i]));
  return key;
}

/** The keys for which a rule is paused after a detection, each with the time at which its pause ends. */
export class Pauses {
  readonly ends = new Map<Key | null, number>();
  private nextSweep = SMALLEST_SWEEP;

  constructor(
    private readonly once: Once,
    private readonly hold: (size: number) => void,
  ) {}

  /** Whether a detection gets through. If so, it starts a pause. */
  admits(values: readonly Value[], time: number): boolean {
    const key = keyOfAll(values);
    if (key === null) return true;
    if (time < (this.ends.get(key) ?? time)) return false;
    this.ends.set(key, time + (this.once.every ?? Number.POSITIVE_INFINITY));
    if (this.ends.size > this.nextSweep) this.sweep(time);
    this.hold(this.ends.size);
    return true;
  }

  /** How many detections with this key `admits` would let through at this time. */
  room(values: readonly Value[], time: number): number {
    const key = keyOfAll(values);
    if (key === null) return Number.POSITIVE_INFINITY;
    return time < (this.ends.get(key) ?? time) ? 0 : 1;
  }

  /** An event with none of the key's properties re-arms every key. */
  rearm(values: readonly Value[]): void {
    if (this.ends.size === 0) return;
    if (values.every((value) => value === null)) this.ends.clear();
    else this.ends.delete(keyOfAll(values));
  }

  private sweep(time: number): void {
    for (const [key, end] of this.ends) if (end <= time) this.ends.delete(key);
    this.nextSweep = Math.max(SMALLEST_SWEEP, 2 * this.ends.size);
  }
}
