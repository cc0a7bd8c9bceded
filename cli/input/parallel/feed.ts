import { closeSync, openSync } from 'node:fs';
import type { RdfReader } from '../../../formats/rdf/reader.js';
import type { EventSink, ReadOptions, Vocabulary } from '../../../formats/reader.js';
import { BlankNames } from '../../../runtime/rdf/blanks.js';
import { attempt } from '../../errors.js';
import type { Feed } from '../feed.js';
import { isGzip } from '../text.js';
import type { BlockJob } from './blocks.js';
import { BLOCK_BYTES, type BlockFile, Cuts } from './cuts.js';
import { blocksOf } from './pool.js';

/** Memory is set aside for at most this many blocks like the first. */
const MAX_FORESEEN_BLOCKS = 512;

/** Reads a large RDF document on all cores, with the result that one thread would have. */
export class ParallelFeed implements Feed {
  private bytesMerged = 0;

  constructor(
    private readonly source: Omit<BlockFile, 'descriptor'>,
    private readonly reader: RdfReader,
    /** Feeds the same reader, if the file turns out not to fall into blocks. */
    private readonly sequential: Feed,
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {}

  get vocabulary(): Vocabulary {
    return this.reader.vocabulary;
  }

  async *steps(): AsyncIterable<number> {
    const { file, path } = this.source;
    const descriptor = attempt(`read ${file}`, () => openSync(path, 'r'));
    let isComplete: boolean;
    try {
      const job = this.createJob(descriptor);
      isComplete = !isGzip(new Cuts(job).head) && (yield* this.merge(job));
    } finally {
      closeSync(descriptor);
    }
    if (isComplete) await this.reader.end();
    else {
      this.reader.finder.clear();
      yield -this.bytesMerged;
      yield* this.sequential.steps();
    }
  }

  private createJob(descriptor: number): BlockJob {
    return {
      ...this.source,
      descriptor,
      limits: this.options.limits,
      blankScope: this.options.blankScope,
      blocks: Math.ceil(this.source.size / BLOCK_BYTES),
      claimed: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
      reach: this.reader.finder.reach,
    };
  }

  private async *merge(job: BlockJob): AsyncGenerator<number, boolean> {
    const { graph, options } = this.reader.finder;
    const blanks = new BlankNames(job.blankScope);
    let lines = 0;
    for await (const block of blocksOf(job)) {
      if (!block.standsAlone) return false;
      const { anonymous } = block;
      graph.absorb(block.graph, lines, (id) =>
        id < anonymous.length && anonymous[id] > 0 ? blanks.numbered(blanks.count + anonymous[id]) : null,
      );
      if (block.index === 0) graph.reserve(Math.min(job.blocks + 1, MAX_FORESEEN_BLOCKS));
      for (const property of block.newProperties) options.onProperty?.(property);
      for (const rejection of block.rejections) this.sink.reject({ ...rejection, line: lines + rejection.line });
      lines += block.lines;
      blanks.count += block.anonymousCount;
      const bytes = Math.min(BLOCK_BYTES, job.size - this.bytesMerged);
      this.bytesMerged += bytes;
      yield bytes;
    }
    return true;
  }
}
