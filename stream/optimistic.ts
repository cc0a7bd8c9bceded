// Lets a document's events go to the rules before its last line has been read, in the hope that it is in time order.
import type { EventBatch } from '../events/batch.js';
import type { Unordered } from './merge.js';
import { sortedByTime } from './sort.js';
import { DOCUMENT } from './watermark.js';

/** An event may be out of place by this many batches. */
export const BATCHES_HELD = 8;

/** The hope has failed, so all that came of it must be withdrawn. */
export class Withdrawal extends Error {}

/** Takes it that no event is earlier than all in the last few batches, and throws a `Withdrawal` for one that is. */
export function optimistic(document: AsyncIterable<EventBatch>): Unordered {
  const earliest: number[] = [];
  let reached = Number.NEGATIVE_INFINITY;
  async function* checked(): AsyncGenerator<EventBatch> {
    for await (const unsorted of document) {
      const batch = sortedByTime(unsorted);
      if (batch.times[0] < reached) throw new Withdrawal();
      if (earliest.push(batch.times[0]) > BATCHES_HELD) earliest.shift();
      if (earliest.length === BATCHES_HELD) reached = Math.min(...earliest);
      yield batch;
    }
  }
  return { ...DOCUMENT, batches: checked(), reached: () => reached };
}
