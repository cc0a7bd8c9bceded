// One file as batches, on as many threads as its format and size allow.
import { setImmediate } from 'node:timers/promises';
import type { EventBatch } from '../../events/batch.js';
import type { BatchReader } from '../../formats/batch-reader.js';
import { type Input, openReader, type Reading, type ReadingOptions, type RulesInUse } from '../../formats/open.js';
import type { InputRejection } from '../../formats/reader.js';
import { Blocks } from './blocks.js';
import { bytesOf, type InputFile, readerBeside } from './file.js';
import type { LiveFile } from './live.js';
import { openAtRandom } from './random-access.js';
import { openSource } from './source.js';
import { bytesToShare, CUTS, hasRecords } from './split.js';
import { contentOf } from './text.js';
import type { ReaderPool } from './threads/pool.js';

export const BLOCK_BYTES = 2 ** 20;

/** All that it takes to read one file. */
export interface FileJob extends Pick<Input, 'stream' | 'blankScope' | 'keepsRejections'> {
  readonly file: InputFile;
  readonly rules: RulesInUse;
  readonly options: ReadingOptions;
  readonly pool?: ReaderPool;
  readonly blockBytes?: number;
  /** Whether the rules run while it is read. */
  readonly isOptimistic?: boolean;
  /** How much of an RDF document's rows may be kept in memory. */
  readonly rowBytes?: number;
  /** Set if a live clock listens to it. */
  readonly live?: LiveFile;
  reject(rejection: InputRejection): void;
  /** Is told when a followed file may have lost lines. */
  warn?(message: string): void;
  /** Is told after each block how many of the file's bytes have been read in all, and the block's events. */
  onBlock?(bytesRead: number, events: number): void;
}

/** A document's batches may have been sorted, and rid of events that no rule names. */
export interface FileReading extends Omit<Reading, 'conventions'> {
  /** After a `Withdrawal`: all its events, from what it has kept. It repeats no rejection. */
  again?(job: FileJob): AsyncGenerator<EventBatch>;
}

/** Whether it is an RDF document that can be read in blocks. */
export function fallsIntoGraphs(file: InputFile, options: ReadingOptions): boolean {
  return !hasRecords(file.format) && bytesToShare(file, false) > 0 && hasPlainTimes(options);
}

/** The threads that read RDF take all times as ISO 8601 in UTC. */
function hasPlainTimes({ timeZone, timeFormat }: ReadingOptions): boolean {
  return timeZone === undefined && timeFormat === undefined;
}

/** Whether it costs little to read it twice. */
export function isSmall({ size }: InputFile): boolean {
  return size !== null && size < BLOCK_BYTES / 8;
}

export async function openFile(job: FileJob): Promise<FileReading> {
  const { file, pool, stream } = job;
  if (file.isFollowed) return (await import('./followed.js')).openFollowed(job);
  if (pool !== undefined && hasRecords(file.format))
    return (await import('./threads/records.js')).openRecords(job, pool);
  if (pool !== undefined && !stream && (pool.size > 0 || job.isOptimistic) && fallsIntoGraphs(file, job.options))
    return (await import('./threads/graphs.js')).openGraph(job);
  // Rows that threads write have no text for a rejection.
  const hasTemplates = file.format.name === 'rdf' || CUTS[file.format.name] !== undefined;
  if (pool !== undefined && stream && hasTemplates && !job.keepsRejections && hasPlainTimes(job.options))
    return (await import('./threads/streaks.js')).openStreaks(job, pool);
  const reader = await readerFor(job);
  return {
    vocabulary: reader.reader.vocabulary,
    get preamble(): string | undefined {
      return reader.reader.preamble;
    },
    batches: () => readAtRandom(job, reader),
  };
}

export function readerFor(job: FileJob): Promise<BatchReader> {
  const { file, stream, blankScope, keepsRejections = false, rules, options, reject } = job;
  const { name, format } = file;
  const chunks = (): AsyncIterable<Uint8Array> => contentOf(bytesOf(file), name);
  const input = {
    name,
    format,
    stream,
    blankScope,
    keepsRejections,
    isRepeatable: !stream,
    chunks,
    readRelative: readerBeside(file),
  };
  return openReader(input, rules, options, reject);
}

/** Where the format or the file does not allow that, it is read in order. */
async function* readAtRandom(job: FileJob, reader: BatchReader): AsyncGenerator<EventBatch> {
  const file = reader.reader.readFile && openAtRandom(job.file);
  const parts = file && reader.reader.readFile?.(file);
  if (file === undefined || parts === undefined) return yield* readAlone(job, reader);
  try {
    for await (const _ of parts) {
      yield* eventsOf(Promise.resolve(), reader, job, file.bytesRead);
      await setImmediate();
    }
  } finally {
    file.close();
  }
}

export async function* readAlone(job: FileJob, reader: BatchReader): AsyncGenerator<EventBatch> {
  const source = openSource(job.file, job.live?.signal);
  const blocks = new Blocks(source, CUTS[job.file.format.name], job.blockBytes ?? BLOCK_BYTES);
  try {
    for (let next = blocks.next(); ; next = blocks.next()) {
      const onEvents = (count: number): void => job.onBlock?.(source.bytesRead, count);
      if (job.live) yield* job.live.endedBySilence(next, reader, onEvents, () => blocks.isWithinLine);
      const block = await next;
      if (block === null) break;
      yield* eventsOf(reader.write(block.bytes), reader, job, source.bytesRead);
      blocks.release(block);
      await setImmediate();
    }
    yield* eventsOf(reader.end(), reader, job, source.bytesRead);
  } finally {
    source.close();
  }
}

/** What a reader has made of one step. The events before a fault still come, and then it is thrown. */
export async function* eventsOf(
  step: Promise<void>,
  reader: BatchReader,
  { onBlock }: FileJob,
  bytesRead: number,
): AsyncGenerator<EventBatch> {
  await step.catch(() => {});
  const batches = reader.take();
  onBlock?.(
    bytesRead,
    batches.reduce((sum, { length }) => sum + length, 0),
  );
  for (let batch = batches.shift(); batch !== undefined; batch = batches.shift()) yield batch;
  await step;
}
