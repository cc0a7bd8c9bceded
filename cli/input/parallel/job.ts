// What the threads that read one file have in common.
import type { BlockFile } from './cuts.js';
import type { RdfTask } from './rdf-blocks.js';
import type { RecordTask } from './record-blocks.js';

/** What to make of a block. It is plain data. */
export type Task = RdfTask | RecordTask;

export interface Job extends BlockFile {
  readonly blocks: number;
  /** Shared memory: the number of blocks that threads have claimed. */
  readonly claimed: Int32Array;
  readonly task: Task;
}

export interface Block {
  /** Those of its typed arrays, which pass between threads without a copy. */
  readonly buffers: readonly ArrayBufferLike[];
}

export interface BlockReader<B extends Block = Block> {
  /** Null if the block has a fault that stops the reading, was cut within an event, or changes what later ones mean. */
  read(index: number): B | null;
}

export interface Reading {
  readonly index: number;
  readonly block: Block | null;
}

/** Each step claims the first block that no thread has, and reads it. */
export async function readingsOf(job: Job): Promise<Generator<Reading>> {
  const { task, claimed, blocks } = job;
  const reader =
    task.kind === 'rdf'
      ? new (await import('./rdf-blocks.js')).RdfBlockReader(job, task)
      : await (await import('./record-blocks.js')).loadRecordBlockReader(job, task);
  return (function* (): Generator<Reading> {
    for (let index = Atomics.add(claimed, 0, 1); index < blocks; index = Atomics.add(claimed, 0, 1)) {
      yield { index, block: reader.read(index) };
    }
  })();
}
