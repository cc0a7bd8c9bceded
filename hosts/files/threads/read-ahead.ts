// Shares an input's blocks out among threads, and gives them back in order.
import { setImmediate } from 'node:timers/promises';
import type { Block, Blocks } from '../blocks.js';
import { BLOCKS_PER_THREAD, type ReaderPool } from './pool.js';

/** For the main thread's own results, while it waits for an earlier one. */
const SPARE_BLOCKS = 4;
/** Where templates read, other threads mostly keep up with the rules. To warm up a reader here would cost about this. */
export const TEMPLATE_PATIENCE_MS = 200;

export interface Sharing<Result> {
  /** Whether the block may be read now, before those in front of it. */
  canShare(block: Block): boolean;
  /** Null if no thread has room. */
  send(block: Block): Promise<Result> | null;
  /** Without it, a block waits for a thread until its turn. */
  readHere?(block: Block): Promise<Result>;
  /** How many milliseconds this thread waits for the others in all, before it reads blocks too. */
  readonly patience?: number;
}

export interface ReadBlock<Result> {
  readonly block: Block;
  /** Undefined if its turn came before anyone could read it. */
  result?: Result;
}

/** Only a few blocks are ahead of the consumer at any time. A block's bytes last until the next is asked for. */
export async function* readAhead<Result>(
  blocks: Blocks,
  pool: ReaderPool,
  sharing: Sharing<Result>,
): AsyncGenerator<ReadBlock<Result>> {
  const queue: (ReadBlock<Result> & { isTaken?: true })[] = [];
  let isFetching = false;
  let isOver = false;
  let isClosed = false;
  /** A fault of the source counts after the blocks before it, and that of a thread at once. */
  let failure: { readonly error: unknown; readonly isUrgent: boolean } | undefined;
  let patience = sharing.patience ?? 0;
  let wake = (): void => {};
  const untaken = (): (typeof queue)[number] | undefined =>
    queue.find(({ isTaken, block }) => !isTaken && sharing.canShare(block));
  const fail = (isUrgent: boolean) => (error: unknown) => {
    failure = { error, isUrgent };
    isOver = true;
    wake();
  };

  function keepBusy(): void {
    for (let next = untaken(); next !== undefined; next = untaken()) {
      const [slot, sent] = [next, sharing.send(next.block)];
      if (sent === null) break;
      slot.isTaken = true;
      sent.then((result) => received(slot, result)).catch(fail(true));
    }
    const room = pool.size === 0 ? 1 : pool.size * BLOCKS_PER_THREAD + SPARE_BLOCKS;
    if (isFetching || isOver || queue.length >= room) return;
    isFetching = true;
    blocks.next().then(fetched, fail(false)).catch(fail(true));
  }

  function fetched(block: Block | null): void {
    isFetching = false;
    if (block === null) isOver = true;
    else queue.push({ block });
    goOn();
  }

  function received(slot: ReadBlock<Result>, result: Result): void {
    slot.result = result;
    goOn();
  }

  function goOn(): void {
    wake();
    if (!isClosed) keepBusy();
  }

  try {
    for (;;) {
      keepBusy();
      // Results, signals and timers get their turn.
      await setImmediate();
      if (failure && (failure.isUrgent || queue.length === 0)) throw failure.error;
      const [first] = queue;
      if (first === undefined && isOver) return;
      const own = sharing.readHere && patience <= 0 ? untaken() : undefined;
      if (first !== undefined && (first.result !== undefined || (!first.isTaken && first !== own))) {
        queue.shift();
        yield first;
        blocks.release(first.block);
      } else if (own !== undefined && sharing.readHere) {
        own.isTaken = true;
        own.result = await sharing.readHere(own.block);
      } else {
        const since = performance.now();
        await new Promise<void>((resolve) => (wake = resolve));
        patience -= performance.now() - since;
      }
    }
  } finally {
    isClosed = true;
  }
}
