import { closeSync, openSync, readSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { RdfReader } from '../../formats/rdf/reader.js';
import type { EventSink, ReadOptions, Vocabulary } from '../../formats/reader.js';
import { attempt } from '../errors.js';
import { BLOCK_BYTES, type Block, type BlockJob, BlockReader } from './blocks.js';
import type { Feed } from './feed.js';
import { isGzip } from './text.js';

/** With more, the main thread cannot merge the blocks as fast as they come. */
const MAX_WORKERS = 6;
/** A worker repays its start only with this many blocks. */
const BLOCKS_PER_WORKER = 4;

/** Whether threads can each start reading in the middle of the file. */
export function isSeekableText(path: string): boolean {
  const descriptor = attempt(`read ${path}`, () => openSync(path, 'r'));
  const start = new Uint8Array(1);
  readSync(descriptor, start);
  closeSync(descriptor);
  return !isGzip(start);
}

/** Reads a large N-Triples or N-Quads document on all cores. Threads parse blocks, and the main one merges them. */
export class ParallelFeed implements Feed {
  private readonly ready = new Map<number, Block>();
  private failure: Error | null = null;
  private wake = (): void => {};

  constructor(
    private readonly path: string,
    private readonly size: number,
    private readonly reader: RdfReader,
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {}

  get vocabulary(): Vocabulary {
    return this.reader.vocabulary;
  }

  async *steps(): AsyncIterable<number> {
    const job = this.createJob();
    const count = Math.min(availableParallelism() - 1, MAX_WORKERS, Math.floor(job.blocks / BLOCKS_PER_WORKER));
    const workers = Array.from({ length: count }, () => this.startWorker(job));
    try {
      const own = new BlockReader(job);
      for (let index = 0, linesBefore = 0; index < job.blocks; index++) {
        const block = await this.blockAt(index, own);
        this.merge(block, linesBefore);
        linesBefore += block.lines;
        yield Math.min(BLOCK_BYTES, this.size - index * BLOCK_BYTES);
      }
    } finally {
      await Promise.all(workers.map((worker) => worker.terminate()));
      closeSync(job.descriptor);
    }
    await this.reader.end();
    yield 0;
  }

  private createJob(): BlockJob {
    const { file, limits, blankScope } = this.options;
    return {
      file,
      limits,
      blankScope,
      descriptor: openSync(this.path, 'r'),
      blocks: Math.ceil(this.size / BLOCK_BYTES),
      claimed: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
      reach: this.reader.finder.reach,
    };
  }

  private startWorker(job: BlockJob): Worker {
    return new Worker(new URL('./block-worker.js', import.meta.url), { workerData: job })
      .on('message', (block: Block) => {
        this.ready.set(block.index, block);
        this.wake();
      })
      .on('error', (error) => {
        this.failure = error;
        this.wake();
      });
  }

  /** While it waits for the block, the main thread reads others. */
  private async blockAt(index: number, own: BlockReader): Promise<Block> {
    for (;;) {
      const block = this.ready.get(index);
      if (this.ready.delete(index)) return block as Block;
      if (this.failure !== null) throw this.failure;
      const read = own.next();
      if (read !== null) this.ready.set(read.index, read);
      await (read !== null ? setImmediate() : new Promise<void>((resolve) => (this.wake = resolve)));
    }
  }

  private merge({ graph, rejections, newProperties }: Block, linesBefore: number): void {
    const { finder } = this.reader;
    finder.graph.absorb(graph, linesBefore);
    for (const property of newProperties) finder.options.onProperty?.(property);
    for (const rejection of rejections) this.sink.reject({ ...rejection, line: rejection.line + linesBefore });
  }
}
