import type { InputEvent } from './reader.js';

export type Batches = AsyncIterable<readonly InputEvent[]>;

interface Cursor {
  readonly batches: AsyncIterator<readonly InputEvent[]>;
  batch: readonly InputEvent[];
  next: number;
}

/** Always takes the earliest of the inputs' next events, and among equal times that of the first input. */
export function mergeByTime(inputs: readonly Batches[]): Batches {
  return inputs.length === 1 ? inputs[0] : merge(inputs);
}

async function* merge(inputs: readonly Batches[]): Batches {
  const all = inputs.map((input): Cursor => ({ batches: input[Symbol.asyncIterator](), batch: [], next: 0 }));
  try {
    const open: Cursor[] = [];
    for (const cursor of all) if (await refill(cursor)) open.push(cursor);
    while (open.length > 0) {
      const merged: InputEvent[] = [];
      let cursor: Cursor;
      do {
        cursor = open.reduce(earlier);
        merged.push(cursor.batch[cursor.next++]);
      } while (cursor.next < cursor.batch.length);
      yield merged;
      if (!(await refill(cursor))) open.splice(open.indexOf(cursor), 1);
    }
  } finally {
    for (const { batches } of all) await batches.return?.();
  }
}

function earlier(left: Cursor, right: Cursor): Cursor {
  return right.batch[right.next].time < left.batch[left.next].time ? right : left;
}

async function refill(cursor: Cursor): Promise<boolean> {
  do {
    const { done, value } = await cursor.batches.next();
    if (done) return false;
    cursor.batch = value;
  } while (cursor.batch.length === 0);
  cursor.next = 0;
  return true;
}
