import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { bytesPerRow } from '../../events/batch.js';
import { InputError } from '../../formats/reader.js';
import { isMemoryShort } from '../../runtime/state/memory.js';
import type { ReorderBuffer } from '../../stream/reorder-buffer.js';

/** The young generation's share of the heap's limit. Nothing that is kept can use it. */
const YOUNG_BYTES = 48 * 2 ** 20;
/** The rest is for sorting and for what the rules hold. */
const DOCUMENT_SHARE = 0.75;
/** An RDF document's triples lie outside the heap, in arrays that double as they grow. */
const MAX_OUTSIDE_BYTES = Math.min(2 ** 33, totalmem() / 2);

/** Fewer events that wait are not worth a look at the memory. */
const MANY_WAITING = 20_000;

export const MORE_MEMORY = 'give Node more memory, with NODE_OPTIONS=--max-old-space-size=MB';

/** `outside` is memory that is not on the heap, but is to count as if it were. */
export function isHeapNearlyFull(outside = 0): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used + outside >= (limit - YOUNG_BYTES) * DOCUMENT_SHARE;
}

export function checkRoomForTriples(file: string): void {
  if (getHeapStatistics().external_memory <= MAX_OUTSIDE_BYTES) return;
  throw new InputError('has too many triples to keep in memory. If it is in time order, read it with --stream', file);
}

/** Stops the reading of a document while there is still the memory to say why. */
export function checkRoomForDocument(file: string): void {
  checkRoomForTriples(file);
  const used = getHeapStatistics().used_heap_size;
  if (!isHeapNearlyFull()) return;
  throw new InputError(
    `is too large to keep in memory (${Math.round(used / 2 ** 20)} MB so far). If it is in time order, read it with ` +
      `--stream; otherwise ${MORE_MEMORY}`,
    file,
  );
}

/** Stops a stream whose events pile up, as they do when its time stands still. */
export function checkRoomForWaiting(waiting: ReorderBuffer): void {
  if (waiting.size < MANY_WAITING) return;
  const bytes = waiting.slices.reduce((sum, { batch, from, to }) => sum + (to - from) * bytesPerRow(batch), 0);
  if (!isMemoryShort(bytes)) return;
  const remedy = `Shorten the delay (--max-delay), or ${MORE_MEMORY}`;
  throw new RangeError(`${waiting.size.toLocaleString('en')} events wait to be put in order. ${remedy}`);
}
