// Reads an RDF document on several threads. Their rows and graphs are merged into those of one reader, which finds the
// events as if it had read the file. If the file turns out not to fall into blocks, that reader starts it again.
// In an optimistic run, and where the rows would fill the memory, a block's events go as soon as the next is merged.
// If they are withdrawn, the reading goes on from where it was.
import type { EventBatch } from '../../../events/batch.js';
import type { BatchReader } from '../../../formats/batch-reader.js';
import type { Extent } from '../../../formats/rdf/delivery.js';
import type { RdfReader } from '../../../formats/rdf/reader.js';
import type { RdfFormat } from '../../../formats/rdf/syntaxes.js';
import type { InputRejection, Vocabulary } from '../../../formats/reader.js';
import { Withdrawal } from '../../../stream/optimistic.js';
import { type Block, Blocks } from '../blocks.js';
import { checkRoomForTriples } from '../memory.js';
import { BLOCK_BYTES, eventsOf, type FileJob, type FileReading, isSmall, readAlone, readerFor } from '../reading.js';
import { openSource } from '../source.js';
import { bytesToShare, CUTS } from '../split.js';
import { GraphBlockReader, type GraphJob, graphReceiver } from './graph-blocks.js';
import { mergeBlock } from './graph-merge.js';
import { plainRulesOf } from './plain-rules.js';
import type { ReaderPool } from './pool.js';
import { readAhead, TEMPLATE_PATIENCE_MS } from './read-ahead.js';

/** The other threads wait for the first block, so it is short. */
const FIRST_BLOCK_BYTES = 2 ** 16;
/** After these blocks, memory is set aside for at most so much text like theirs. */
const [SAMPLE_BLOCKS, MAX_FORESEEN_BYTES] = [4, 2 ** 30];
/** More rows than this are not kept in memory, unless a later line has been found to bear on an earlier event. */
const MAX_ROW_BYTES = 2 ** 27;

/** `tangled`: a template's row depends on triples outside its record. `unsplittable`: a block cannot be read alone. */
type Outcome = 'merged' | 'tangled' | 'unsplittable';

export async function openGraph(job: FileJob): Promise<FileReading> {
  const options = { ...job.options, size: bytesToShare(job.file, false) };
  const reader = await readerFor({ ...job, options, reject: (rejection) => reading.reject(rejection) });
  const reading: GraphReading = new GraphReading(job, options, reader, job.blockBytes ?? BLOCK_BYTES);
  return reading;
}

class GraphReading implements FileReading {
  readonly vocabulary: Vocabulary;
  private readonly rdf: RdfReader;
  private outcome: Outcome | undefined;
  private blocksMerged = 0;
  private bytesRead = 0;
  /** The rejections since the file's start, those of them that the blocks have made, and those that have been given. */
  private readonly rejected = { count: 0, inBlocks: 0, given: 0 };
  private mayGiveEarly = true;
  private hasGiven = false;

  constructor(
    private job: FileJob,
    private readonly options: FileJob['options'],
    private readonly reader: BatchReader,
    private readonly blockBytes: number,
  ) {
    this.rdf = reader.reader as RdfReader;
    this.vocabulary = this.rdf.vocabulary;
  }

  async *batches(): AsyncGenerator<EventBatch> {
    const { job, reader, rdf } = this;
    while (this.outcome === undefined) {
      const outcome = yield* this.mergeFile();
      if (outcome !== 'merged') this.restart(outcome !== 'tangled' && rdf.held !== undefined);
      if (outcome !== 'tangled') this.outcome = outcome;
      if (outcome !== 'merged' && this.hasGiven) throw new Withdrawal();
    }
    if (this.outcome === 'unsplittable' || rdf.mayDeclareTime || rdf.finder.graph.isStale) this.loseHope();
    if (this.outcome === 'merged') yield* eventsOf(reader.end(), reader, job, this.bytesRead);
    else yield* readAlone(job, reader);
  }

  again(job: FileJob): AsyncGenerator<EventBatch> {
    const { rdf, rejected, outcome } = this;
    this.job = job;
    this.hasGiven = false;
    this.reader.take();
    rejected.count = rejected.inBlocks;
    const isSpent = outcome === 'unsplittable' || (outcome === 'merged' && rdf.mayDeclareTime);
    if (isSpent || !rdf.takeBack()) this.restart(rdf.held !== undefined);
    if (outcome === 'unsplittable') this.outcome = outcome;
    return this.batches();
  }

  reject(rejection: InputRejection): void {
    if (++this.rejected.count <= this.rejected.given) return;
    this.rejected.given++;
    this.job.reject(rejection);
  }

  private restart(withRows: boolean): void {
    this.rdf.restart(withRows);
    this.reader.rewind();
    this.outcome = undefined;
    this.blocksMerged = this.rejected.count = this.rejected.inBlocks = 0;
  }

  /** From now on, all events wait for the file's end. An optimistic run might fail then, and a long reading be lost. */
  private loseHope(): void {
    const { job } = this;
    this.mayGiveEarly = false;
    if (this.hasGiven || (job.isOptimistic && !isSmall(job.file))) throw new Withdrawal();
  }

  private async *mergeFile(): AsyncGenerator<EventBatch, Outcome> {
    const { blockBytes, job } = this;
    const source = openSource(job.file);
    const blocks = new Blocks(source, CUTS[job.file.format.name], blockBytes, Math.min(blockBytes, FIRST_BLOCK_BYTES));
    try {
      for (let count = 0; count < this.blocksMerged; count++) await skip(blocks);
      const canSplit = this.blocksMerged > 0 || (await this.readFirst(blocks));
      return canSplit ? yield* this.mergeBlocks(blocks) : 'unsplittable';
    } finally {
      source.close();
    }
  }

  private async readFirst(blocks: Blocks): Promise<boolean> {
    const { rdf } = this;
    const first = await blocks.next();
    if (!first?.isWhole) return false;
    await this.reader.write(first.bytes);
    blocks.release(first);
    rdf.held?.add(rdf.takeRows());
    this.noteMerged(blocks);
    return rdf.resumable.nextLine() !== undefined;
  }

  private async *mergeBlocks(blocks: Blocks): AsyncGenerator<EventBatch, Outcome> {
    const { rdf, options } = this;
    const { file, blankScope, rules } = this.job;
    const pool = this.job.pool as ReaderPool;
    const plainRules = plainRulesOf(rules);
    const { directives } = rdf.resumable.driver;
    if (plainRules === undefined || directives === undefined) return 'unsplittable';
    const [format, hasRows] = [file.format.name as RdfFormat, rdf.held !== undefined];
    const { timePath = [] } = rdf.finder.options;
    const job: GraphJob = {
      kind: 'graph',
      file: file.name,
      format,
      options,
      timePath,
      blankScope,
      directives,
      hasRows,
    };
    const here = new GraphBlockReader(job, rules);
    const channel = pool.open(job, plainRules, graphReceiver);
    const sharing = {
      canShare: ({ isWhole }: Block) => isWhole,
      send: ({ bytes }: Block) => channel.send(bytes),
      readHere: ({ bytes }: Block) => here.read(bytes),
      patience: pool.size > 0 && this.isMostlyRows ? TEMPLATE_PATIENCE_MS : 0,
    };
    if (sharing.patience > 0) await pool.started();
    try {
      for await (const { block, result: read } of readAhead(blocks, pool, sharing)) {
        const result = read === undefined && block.isWhole ? await here.read(block.bytes) : read;
        if (!result) return 'unsplittable';
        // The last record before a block may go on in it.
        const before = rdf.delivery.extent;
        mergeBlock(rdf, result, (rejection) => this.reject(rejection));
        this.noteMerged(blocks);
        if (rdf.held?.isTangled(false)) return 'tangled';
        yield* this.giveEarly(before);
      }
      return rdf.held?.isTangled(true) ? 'tangled' : 'merged';
    } finally {
      channel.close();
    }
  }

  private get isMostlyRows(): boolean {
    return (this.rdf.held?.rows ?? 0) > this.rdf.finder.graph.subjectCount;
  }

  private noteMerged({ source }: Blocks): void {
    this.bytesRead = source.bytesRead;
    this.rejected.inBlocks = this.rejected.count;
    if (++this.blocksMerged !== SAMPLE_BLOCKS + 1) return;
    const foreseen = Math.min(this.job.file.size as number, MAX_FORESEEN_BYTES);
    const factor = Math.ceil(foreseen / this.blockBytes / SAMPLE_BLOCKS);
    this.rdf.finder.graph.reserve(factor);
    this.rdf.held?.reserve(factor);
  }

  private async *giveEarly(extent: Extent): AsyncGenerator<EventBatch> {
    const { rdf, job } = this;
    const isLarge = (rdf.held?.bytes ?? 0) > (job.rowBytes ?? MAX_ROW_BYTES);
    if (this.mayGiveEarly && (job.isOptimistic || isLarge)) {
      checkRoomForTriples(job.file.name);
      rdf.delivery.keepsRows = !isLarge;
      this.hasGiven = true;
      if (rdf.mayDeclareTime || !rdf.delivery.giveEarly(extent)) this.loseHope();
    }
    yield* eventsOf(Promise.resolve(), this.reader, job, this.bytesRead);
  }
}

async function skip(blocks: Blocks): Promise<void> {
  const block = await blocks.next();
  if (block !== null) blocks.release(block);
}
