// The block reader for CSV and JSON Lines: whole records go in; batches, rejections and names come out.
import { batchWith, type EventBatch } from '../../../events/batch.js';
import type { BatchReader, Position } from '../../../formats/batch-reader.js';
import { type Input, openReader, type ReadingOptions, type RulesInUse } from '../../../formats/open.js';
import { InputError, type InputRejection, type Vocabulary } from '../../../formats/reader.js';
import { formatNamed, type InputFormat } from '../../../formats/table.js';
import { sortedByTime, withoutUnnamed } from '../../../stream/sort.js';
import { buffersOf, type PackedBatch, Packer, Unpacker } from '../../../stream/transfer.js';
import type { Serve } from './protocol.js';

export interface RecordJob {
  readonly kind: 'records';
  readonly format: string;
  readonly input: Pick<Input, 'name' | 'stream' | 'isBatch' | 'keepsRejections'>;
  readonly options: ReadingOptions;
  /** The input's first lines, at least up to its first event. */
  readonly lead: Uint8Array;
}

export interface RecordTask {
  readonly bytes: Uint8Array;
  /** Those that are taken to hold at the block's start. */
  readonly conventions: Position['conventions'];
}

/** Its lines are numbered from 1. */
export interface RecordBlock<Batch = EventBatch> extends Pick<RecordTask, 'conventions'> {
  /** A document's are sorted, and lack most events that no rule names. */
  readonly batches: readonly Batch[];
  readonly events: number;
  readonly rejections: readonly InputRejection[];
  /** Those that are new to the reader. */
  readonly names: Readonly<Record<keyof Vocabulary, readonly string[]>>;
  /** Undefined if the block has a fault or ends within a record. One reader must then go through it and on. */
  readonly end: Position | undefined;
}

export type PackedBlock = RecordBlock<PackedBatch & { readonly originals: readonly string[] | null }>;

export class RecordBlockReader {
  private reader: BatchReader | undefined;
  private readonly rejections: InputRejection[] = [];
  private namesGiven = { types: 0, properties: 0 };

  constructor(
    private readonly job: RecordJob,
    private readonly rules: RulesInUse,
  ) {}

  async read({ bytes, conventions }: RecordTask): Promise<RecordBlock> {
    const reader = this.reader ?? (await this.newReader());
    let end: Position | undefined;
    try {
      reader.moveTo({ lines: 0, conventions });
      await reader.write(bytes);
      end = reader.handover;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    this.reader = end && reader;
    const batches = reader.take();
    const { stream, isBatch } = this.job.input;
    return {
      conventions,
      batches: stream || isBatch ? batches : batches.map((batch) => withoutUnnamed(sortedByTime(batch))),
      events: batches.reduce((sum, { length }) => sum + length, 0),
      rejections: this.rejections.splice(0),
      names: { types: this.newNames(reader, 'types'), properties: this.newNames(reader, 'properties') },
      end,
    };
  }

  private async newReader(): Promise<BatchReader> {
    const { input, format, options, lead } = this.job;
    const whole = { ...input, format: formatNamed(format) as InputFormat, chunks: () => [] };
    const reader = await openReader(whole, this.rules, options, (rejection) => this.rejections.push(rejection));
    await reader.prime(lead);
    this.namesGiven = { types: 0, properties: 0 };
    return reader;
  }

  private newNames({ reader }: BatchReader, kind: keyof Vocabulary): string[] {
    const [names, given] = [reader.vocabulary[kind], this.namesGiven[kind]];
    this.namesGiven[kind] = names.size;
    return names.size === given ? [] : [...names].slice(given);
  }
}

export function serveRecords(job: RecordJob, rules: RulesInUse): Serve {
  const reader = new RecordBlockReader(job, rules);
  const packer = new Packer();
  return async (task: RecordTask) => {
    const block = await reader.read(task);
    const batches = block.batches.map((batch) => {
      const { originalOf, length } = batch;
      return { ...packer.pack(batch), originals: originalOf && Array.from({ length }, (_, row) => originalOf(row)) };
    });
    return [{ ...block, batches } satisfies PackedBlock, batches.flatMap(buffersOf)];
  };
}

/** For the answers of one thread. */
export function recordReceiver(): (packed: PackedBlock) => RecordBlock {
  const unpacker = new Unpacker();
  return (packed) => ({
    ...packed,
    batches: packed.batches.map(({ originals, ...batch }) => {
      const unpacked = unpacker.unpack(batch);
      return originals === null ? unpacked : batchWith(unpacked, { originalOf: (row) => originals[row] });
    }),
  });
}
