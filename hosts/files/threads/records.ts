// Reads CSV and JSON Lines on several threads, with the result that one would have. A thread assumes that its block
// starts with a record, under the conventions known when it got it. Where either proves wrong, its result is dropped,
// and the reader that began the input goes on until it is between two records again.
import { isDeepStrictEqual } from 'node:util';
import type { EventBatch } from '../../../events/batch.js';
import { type BatchReader, type Position, shiftLines } from '../../../formats/batch-reader.js';
import { joinVocabularies, MAX_VOCABULARY, type Vocabulary } from '../../../formats/reader.js';
import { type Block, Blocks, isBulky } from '../blocks.js';
import { BLOCK_BYTES, eventsOf, type FileJob, type FileReading, readerFor } from '../reading.js';
import { openSource } from '../source.js';
import { CUTS, NEWLINE } from '../split.js';
import { plainRulesOf } from './plain-rules.js';
import { BYTES_PER_THREAD, type Channel, type ReaderPool } from './pool.js';
import { readAhead, type Sharing, TEMPLATE_PATIENCE_MS } from './read-ahead.js';
import {
  type RecordBlock,
  RecordBlockReader,
  type RecordJob,
  type RecordTask,
  recordReceiver,
} from './record-blocks.js';

/** Every thread reads the lead, so the first block is short: too short for its reader to compile a template. */
const FIRST_BLOCK_BYTES = 2 ** 12;
const MAX_LEAD_BYTES = 2 ** 21;

/** The readers of blocks: those on other threads, and one on this. */
interface Shared {
  readonly lead: Uint8Array;
  /** The blocks that they have been given. */
  readonly blocks: WeakSet<Block>;
  readonly channel: Channel<RecordTask, RecordBlock>;
  readonly here: RecordBlockReader;
}

export async function openRecords(job: FileJob, pool: ReaderPool): Promise<FileReading> {
  const sized = { ...job, options: { ...job.options, size: job.file.size ?? 0 } };
  return new RecordReading(sized, pool, await readerFor(sized));
}

class RecordReading implements FileReading, Sharing<RecordBlock> {
  readonly patience: number;
  private readonly blockBytes: number;
  private readonly names = { types: new Set<string>(), properties: new Set<string>() };
  /** The blocks so far, until they hold an event and end between records. */
  private lead: { readonly blocks: Buffer[]; length: number; hasEvent: boolean } | undefined;
  private shared: Shared | undefined;
  /** After the last block, unless only `reader` can go on from there. */
  private position: Position | undefined;
  private isReaderBehind = false;
  private bytesInBulk = 0;

  constructor(
    private readonly job: FileJob,
    private readonly pool: ReaderPool,
    private readonly reader: BatchReader,
  ) {
    this.blockBytes = job.blockBytes ?? BLOCK_BYTES;
    this.patience = reader.reader.learner === undefined ? 0 : TEMPLATE_PATIENCE_MS;
    this.lead = { blocks: [], length: 0, hasEvent: false };
  }

  get vocabulary(): Vocabulary {
    return joinVocabularies([this.reader.reader.vocabulary, this.names]);
  }

  get preamble(): string | undefined {
    return this.reader.reader.preamble;
  }

  async *batches(): AsyncGenerator<EventBatch> {
    const { job, pool, reader, blockBytes } = this;
    const source = openSource(job.file, job.live?.signal);
    const blocks = new Blocks(source, CUTS[job.file.format.name], blockBytes, Math.min(blockBytes, FIRST_BLOCK_BYTES));
    try {
      for await (const { block, result: read } of readAhead(blocks, pool, this)) {
        if (isBulky(block, this.blockBytes)) this.bytesInBulk += block.bytes.length;
        // A stream that fills a block without a pause has a backlog, and most such are long.
        const hasBacklog = job.file.size === null && block.bytes.length > BLOCK_BYTES / 2;
        pool.expect(this.bytesInBulk + (hasBacklog ? BYTES_PER_THREAD : 0), [job.file.format.name]);
        const result = this.trusted(block, read);
        if (result !== undefined) this.noteNames(result);
        const { position } = this;
        if (result?.end && position && isDeepStrictEqual(result.conventions, position.conventions)) {
          yield* this.accept(result, position.lines, result.end, source.bytesRead);
        } else yield* this.readInTurn(block, source.bytesRead);
        if (this.patience > 0 && (job.file.size !== null || hasBacklog)) await pool.started();
      }
      this.catchUp();
      yield* eventsOf(reader.end(), reader, job, source.bytesRead);
    } finally {
      source.close();
      this.shared?.channel.close();
    }
  }

  canShare(block: Block): boolean {
    const isPossible = this.pool.size > 0 && this.shared !== undefined && this.position !== undefined;
    return isPossible && block.isWhole && endsLine(block) && isBulky(block, this.blockBytes);
  }

  send(block: Block): Promise<RecordBlock> | null {
    return this.shared?.channel.send(this.taskOf(block)) ?? null;
  }

  readHere(block: Block): Promise<RecordBlock> {
    return (this.shared as Shared).here.read(this.taskOf(block));
  }

  /** A reader that started within a record has met names that the input lacks, so then all readers are replaced. */
  private trusted(block: Block, result: RecordBlock | undefined): RecordBlock | undefined {
    const { shared, position } = this;
    if (result === undefined || !shared?.blocks.has(block)) return undefined;
    if (position !== undefined) return result;
    shared.channel.close();
    this.share(shared.lead);
    return undefined;
  }

  private taskOf(block: Block): RecordTask {
    this.shared?.blocks.add(block);
    return { bytes: block.bytes, conventions: (this.position as Position).conventions };
  }

  private accept(block: RecordBlock, before: number, end: Position, bytesRead: number): readonly EventBatch[] {
    this.position = { ...end, lines: before + end.lines };
    this.isReaderBehind = true;
    for (const rejection of block.rejections) this.job.reject({ ...rejection, line: before + rejection.line });
    for (const batch of block.batches) shiftLines(batch, before);
    this.job.onBlock?.(bytesRead, block.events);
    return block.batches;
  }

  private async *readInTurn(block: Block, bytesRead: number): AsyncGenerator<EventBatch> {
    const { reader, lead } = this;
    this.catchUp();
    for await (const batch of eventsOf(reader.write(block.bytes), reader, this.job, bytesRead)) {
      if (lead) lead.hasEvent = true;
      yield batch;
    }
    this.position = endsLine(block) ? reader.handover : undefined;
    if (lead === undefined) return;
    lead.blocks.push(Buffer.from(block.bytes));
    lead.length += block.bytes.length;
    if (lead.hasEvent && this.position) this.share(Buffer.concat(lead.blocks));
    if (this.shared || lead.length > MAX_LEAD_BYTES) this.lead = undefined;
  }

  private catchUp(): void {
    if (this.isReaderBehind) this.reader.moveTo(this.position as Position);
    this.isReaderBehind = false;
  }

  private share(lead: Uint8Array): void {
    const { file, stream, keepsRejections = false, options, rules } = this.job;
    const plainRules = plainRulesOf(rules);
    if (plainRules === undefined) return;
    const input = { name: file.name, stream, keepsRejections };
    // Blocks are shared only where there is enough to repay a thread.
    const sized = { ...options, size: Math.max(file.size ?? 0, BYTES_PER_THREAD) };
    const job: RecordJob = { kind: 'records', format: file.format.name, input, options: sized, lead };
    const channel: Shared['channel'] = this.pool.open(job, plainRules, recordReceiver);
    this.shared = { lead, blocks: new WeakSet(), channel, here: new RecordBlockReader(job, rules) };
  }

  /** Also those of a dropped result, since its reader does not give them again. */
  private noteNames({ names }: RecordBlock): void {
    for (const kind of ['types', 'properties'] as const) {
      for (const name of names[kind]) if (this.names[kind].size < MAX_VOCABULARY) this.names[kind].add(name);
    }
  }
}

function endsLine({ bytes }: Block): boolean {
  return bytes[bytes.length - 1] === NEWLINE;
}
