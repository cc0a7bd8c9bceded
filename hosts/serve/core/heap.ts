import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { YOUNG_GENERATION } from '../../../runtime/state/memory.js';

/** The bytes that Node has for what lives long. */
export const HEAP_SIZE = getHeapStatistics().heap_size_limit - YOUNG_GENERATION;
export const MORE_MEMORY = 'give Node more memory with NODE_OPTIONS=--max-old-space-size=MEGABYTES';

/** From this share of live data on, input is slowed down. */
const FILLING = 0.6;
/** V8 collects by itself before garbage takes the heap this far, unless about half of it is live. */
const SUSPECT = 0.72;
/** Past this a restart could run out of memory. */
const FULL = 0.82;
/** A forced collection stops the process, so one is trusted for this many times as long as it took. */
const LIFETIME = 20;
const LEAST_LIFETIME = 1000;
/** Sockets give their bytes in fresh buffers. V8 would let 32 MB of these pile up, and often collect the whole heap then. */
const RECEIVED_PER_SCAVENGE = 2 ** 23;

function usedShare(): number {
  const old = getHeapSpaceStatistics().filter(({ space_name: name }) => !name.startsWith('new_'));
  return old.reduce((sum, space) => sum + space.space_used_size, 0) / HEAP_SIZE;
}

/** Tells how much of the heap is live. What is in use includes garbage, so near the limit it forces a collection. */
export class HeapGauge {
  private live = 0;
  private expiry = 0;
  private received = 0;
  private readonly collect: (options?: { type: 'minor' }) => void;

  constructor() {
    setFlagsFromString('--expose-gc');
    this.collect = runInNewContext('gc');
    // The engine then rules garbage out as well, before it stops a rule for want of memory.
    Object.assign(globalThis, { gc: this.collect });
  }

  get isFilling(): boolean {
    return this.liveShare() >= FILLING;
  }

  get isFull(): boolean {
    return this.liveShare() >= FULL;
  }

  noteReceived(bytes: number): void {
    this.received += bytes;
    if (this.received < RECEIVED_PER_SCAVENGE) return;
    this.received = 0;
    this.collect({ type: 'minor' });
  }

  /** To be called when state has been let go. */
  expire(): void {
    this.expiry = 0;
  }

  private liveShare(): number {
    const used = usedShare();
    const began = performance.now();
    if (used < FILLING) this.live = 0;
    else if (this.live >= FILLING ? began >= this.expiry : used >= SUSPECT) {
      this.collect();
      this.live = usedShare();
      this.expiry = began + Math.max(LEAST_LIFETIME, LIFETIME * (performance.now() - began));
    }
    return Math.min(used, this.live);
  }
}
