import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type Block, type Job, type Reading, readingsOf } from './job.js';

/** With more, the main thread cannot merge the blocks as fast as they come. */
const MAX_WORKERS = 6;
/** A worker repays its start only with this much to read. */
const BYTES_PER_WORKER = 6 * 2 ** 20;

/** The job's blocks in order. While the main thread waits for one, it reads others itself. */
export async function* blocksOf(job: Job): AsyncGenerator<Block | null> {
  const ready = new Map<number, Block | null>();
  let failure: Error | undefined;
  let wake = (): void => {};
  const startWorker = (): Worker =>
    new Worker(new URL('./block-worker.js', import.meta.url), { workerData: job })
      .on('message', ({ index, block }: Reading) => {
        ready.set(index, block);
        wake();
      })
      .on('error', (error) => {
        failure = error;
        wake();
      });
  const length = Math.min(availableParallelism() - 1, MAX_WORKERS, Math.floor(job.size / BYTES_PER_WORKER));
  const workers = Array.from({ length }, startWorker);
  try {
    const own = await readingsOf(job);
    for (let index = 0; index < job.blocks; ) {
      if (failure !== undefined) throw failure;
      const block = ready.get(index);
      if (block !== undefined) {
        ready.delete(index++);
        yield block;
        continue;
      }
      const { done, value } = own.next();
      if (!done) ready.set(value.index, value.block);
      await (!done ? setImmediate() : new Promise<void>((resolve) => (wake = resolve)));
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
