import { batchWith, type EventBatch, reorderRows, selectRows } from '../events/batch.js';

/** Past this many moves for each row, the times are too uneven for buckets. */
const MOVES_PER_ROW = 8;

let bucketEnds = new Int32Array(0);
let spareOrder = new Int32Array(0);

/**
 * Writes the rows from `from` up to `to` into `order` by time. Equal times keep their order. Times are mostly spread
 * evenly, so it deals the rows into as many buckets, after which each is next to its place.
 */
function orderByTime(times: Float64Array, from: number, to: number, order: Int32Array): void {
  const count = to - from;
  let least = times[from];
  let most = least;
  for (let row = from + 1; row < to; row++) {
    if (times[row] < least) least = times[row];
    if (times[row] > most) most = times[row];
  }
  const scale = (count - 1) / Math.max(most - least, 1);
  if (bucketEnds.length < count) bucketEnds = new Int32Array(count);
  const next = bucketEnds;
  for (let bucket = 0; bucket < count; bucket++) next[bucket] = 0;
  for (let row = from; row < to; row++) next[((times[row] - least) * scale) | 0]++;
  for (let bucket = 1; bucket < count; bucket++) next[bucket] += next[bucket - 1];
  for (let row = to - 1; row >= from; row--) order[--next[((times[row] - least) * scale) | 0]] = row;
  if (!sortByInsertion(times, order, count)) order.subarray(0, count).sort((a, b) => times[a] - times[b] || a - b);
}

/** False if it gave up. */
function sortByInsertion(times: Float64Array, order: Int32Array, count: number): boolean {
  let movesLeft = MOVES_PER_ROW * count;
  for (let at = 1; at < count && movesLeft >= 0; at++) {
    const row = order[at];
    let place = at;
    for (; place > 0 && times[order[place - 1]] > times[row]; place--) order[place] = order[place - 1];
    order[place] = row;
    movesLeft -= at - place;
  }
  return movesLeft >= 0;
}

/** Sorts some of a batch's rows where they are. */
export function sortRows(batch: EventBatch, from: number, to: number): void {
  if (spareOrder.length < to - from) spareOrder = new Int32Array(2 * (to - from));
  orderByTime(batch.times, from, to, spareOrder);
  reorderRows(batch, from, to, spareOrder);
}

export function isSorted({ times, length }: EventBatch): boolean {
  for (let row = 1; row < length; row++) if (times[row - 1] > times[row]) return false;
  return true;
}

export function withoutOriginals(batch: EventBatch): EventBatch {
  return batch.originalOf === null ? batch : batchWith(batch, { originalOf: null });
}

/** Equal times keep their order. `rows` picks some of the batch's rows, ascending. */
export function sortedByTime(batch: EventBatch, rows: number[] | null = null): EventBatch {
  if (rows !== null) return sortedByTime(selectRows(batch, rows));
  const { times, length } = batch;
  if (isSorted(batch)) return withoutOriginals(batch);
  const order = new Int32Array(length);
  orderByTime(times, 0, length, order);
  return selectRows(batch, order);
}

/** Events that no rule names only move the clock, and in a sorted batch the first and the last row do that. */
export function withoutUnnamed(batch: EventBatch): EventBatch {
  const { schemas, length } = batch;
  if (length <= 2 || (schemas.length < length && schemas.every(({ isNamed }) => isNamed))) return batch;
  if (spareOrder.length < length) spareOrder = new Int32Array(2 * length);
  let count = gatherNamed(batch, spareOrder);
  spareOrder[count++] = length - 1;
  return count === length ? batch : selectRows(batch, spareOrder.subarray(0, count));
}

/** Writes the first row and the named ones before the last, and gives their number. */
function gatherNamed({ schemas, schemaOf, length }: EventBatch, rows: Int32Array): number {
  let count = 1;
  rows[0] = 0;
  for (let row = 1; row < length - 1; row++) {
    rows[count] = row;
    count += Number(schemas[schemaOf[row]].isNamed);
  }
  return count;
}
