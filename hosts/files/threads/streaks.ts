// Reads an RDF stream with the help of threads, which write the rows of its streaks of alike records. One reader gets
// all other text, and checks each of those records against what the stream knows, as it would if it had matched them.
import { batchWith, type EventBatch } from '../../../events/batch.js';
import type { BatchReader } from '../../../formats/batch-reader.js';
import type { RdfReader } from '../../../formats/rdf/reader.js';
import type { RdfFormat } from '../../../formats/rdf/syntaxes.js';
import type { Streak } from '../../../formats/rdf/templates/record-template.js';
import type { Vocabulary } from '../../../formats/reader.js';
import { type Block, Blocks, isBulky } from '../blocks.js';
import { BLOCK_BYTES, eventsOf, type FileJob, type FileReading, readerFor } from '../reading.js';
import { openSource } from '../source.js';
import { CUTS } from '../split.js';
import { placed } from './graph-merge.js';
import { plainRulesOf } from './plain-rules.js';
import type { Channel, ReaderPool } from './pool.js';
import { readAhead, type Sharing } from './read-ahead.js';
import { type FoundStreak, type StreakJob, streakReceiver } from './streak-blocks.js';

/** The last records of each block take the general way, so blocks are this many times as large as for other formats. */
const BLOCK_FACTOR = 4;
/** A thread learns its template from at least so many records. */
const SAMPLE_RECORDS = 32;
/** Threads do only a part of the work, and so need this many times the usual input to repay their start. */
const THREAD_COST = 24;
/** After so many blocks in a row of which threads have read less than half, they rest for so many. */
const [PATIENCE, REST] = [12, 100];

interface Shared {
  /** The reader's template when the sample was taken, and all that the sample's meaning depended on. */
  readonly template: unknown;
  readonly context: readonly unknown[];
  readonly channel: Channel<Uint8Array, FoundStreak[]>;
  readonly blocks: WeakSet<Block>;
}

export async function openStreaks(job: FileJob, pool: ReaderPool): Promise<FileReading> {
  return new StreakReading(job, pool, await readerFor(job));
}

class StreakReading implements FileReading, Sharing<FoundStreak[]> {
  readonly vocabulary: Vocabulary;
  private readonly rdf: RdfReader;
  private readonly blockBytes: number;
  private shared: Shared | undefined;
  private bytesInBulk = 0;
  /** Below 0, the threads rest. */
  private credit = PATIENCE;

  constructor(
    private readonly job: FileJob,
    private readonly pool: ReaderPool,
    private readonly reader: BatchReader,
  ) {
    this.rdf = reader.reader as RdfReader;
    this.vocabulary = this.rdf.vocabulary;
    this.blockBytes = BLOCK_FACTOR * (job.blockBytes ?? BLOCK_BYTES);
  }

  async *batches(): AsyncGenerator<EventBatch> {
    const { job, pool, reader, rdf } = this;
    const { file, live } = job;
    const source = openSource(file, live?.signal);
    const blocks = new Blocks(source, CUTS[file.format.name], this.blockBytes, this.blockBytes / BLOCK_FACTOR);
    pool.expect((file.size ?? 0) / THREAD_COST, [file.format.name]);
    const ahead = readAhead(blocks, pool, this);
    const onEvents = (count: number): void => job.onBlock?.(source.bytesRead, count);
    try {
      for (let next = ahead.next(); ; next = ahead.next()) {
        // Waiting for a thread is no silence.
        if (live) yield* live.endedBySilence(next, reader, onEvents, () => blocks.isWithinLine || blocks.inUse > 0);
        const { done, value } = await next;
        if (done) break;
        const { block, result } = value;
        if (isBulky(block, this.blockBytes)) this.bytesInBulk += block.bytes.length;
        if (this.shared) pool.expect(this.bytesInBulk / THREAD_COST, [file.format.name]);
        if (rdf.streamRows) rdf.streamRows.onStreak ??= (streak, bytes) => this.share(streak, bytes);
        yield* this.read(block, this.shared?.blocks.has(block) ? result : undefined, source.bytesRead);
      }
      yield* eventsOf(reader.end(), reader, job, source.bytesRead);
    } finally {
      source.close();
      this.shared?.channel.close();
      // It may be waiting for the source.
      ahead.return(undefined).catch(() => {});
    }
  }

  canShare(block: Block): boolean {
    return this.shared !== undefined && this.credit > 0 && isBulky(block, this.blockBytes);
  }

  send(block: Block): Promise<FoundStreak[]> | null {
    this.shared?.blocks.add(block);
    return this.shared?.channel.send(block.bytes) ?? null;
  }

  private async *read(
    { bytes }: Block,
    streaks: FoundStreak[] | undefined,
    bytesRead: number,
  ): AsyncGenerator<EventBatch> {
    const { job, reader, shared } = this;
    let [at, skipped] = [0, 0];
    for (const streak of streaks ?? []) {
      let rows: EventBatch | undefined;
      const step = async (): Promise<void> => {
        await reader.write(bytes.subarray(at, streak.from));
        const startsRecord = this.rdf.resumable.nextLine() !== undefined;
        await reader.write(bytes.subarray(streak.from, streak.start));
        rows = startsRecord ? this.admit(streak, bytes, shared as Shared) : undefined;
      };
      yield* eventsOf(step(), reader, job, bytesRead);
      const { layout, ledger, start } = streak;
      at = rows === undefined ? start : ledger[(rows.length / layout.rows - 1) * layout.stride];
      skipped += at - start;
      if (rows === undefined) continue;
      job.onBlock?.(bytesRead, rows.length);
      yield rows;
    }
    yield* eventsOf(reader.write(bytes.subarray(at)), reader, job, bytesRead);
    if (this.credit < 0) this.credit = this.credit === -1 ? PATIENCE : this.credit + 1;
    else if (streaks) this.credit = 2 * skipped > bytes.length ? PATIENCE : this.credit - 1 || -REST;
  }

  /** The rows of those records that the stream has no objection to. */
  private admit(streak: FoundStreak, bytes: Uint8Array, { context }: Shared): EventBatch | undefined {
    const { resumable, streamRows } = this.rdf;
    const { layout, admission, batch } = streak;
    const line = resumable.nextLine();
    if (line === undefined || !this.isIn(context) || !streamRows?.gate.opensFor(streak, admission)) return undefined;
    const count = streamRows.gate.admit(streak, admission, bytes);
    if (count === 0) return undefined;
    const { blanks } = resumable.driver;
    const rows = placed(batchWith(batch, { length: count * layout.rows }), line, blanks);
    blanks.count += count * layout.anonymous;
    resumable.skipTo(line + count * layout.lines);
    streamRows.streaks?.wrote(count, false);
    return rows;
  }

  private get context(): unknown[] {
    const { resumable, finder } = this.rdf;
    const { driver } = resumable;
    return [driver, driver.directives, finder.predicates.declaredTime, this.job.rules.knowledge?.schemaVersion];
  }

  private isIn(context: readonly unknown[]): boolean {
    return this.context.every((part, at) => part === context[at]);
  }

  /** Gives the threads a sample of each new template's records. */
  private share({ layout, count, ledger }: Streak, bytes: Uint8Array): void {
    const { resumable, finder, streamRows } = this.rdf;
    const template = streamRows?.streaks?.template;
    if (count < SAMPLE_RECORDS || template === this.shared?.template) return;
    const { file, blankScope, options, rules } = this.job;
    const [plainRules, { directives }] = [plainRulesOf(rules), resumable.driver];
    if (plainRules === undefined || directives === undefined) return;
    const job: StreakJob = {
      kind: 'streaks',
      format: file.format.name as RdfFormat,
      file: file.name,
      blankScope,
      options: { ...options, size: Number.POSITIVE_INFINITY },
      timePath: finder.options.timePath ?? [],
      directives,
      declaredTime: finder.predicates.declaredTime,
      sample: bytes.slice(ledger[0], ledger[(SAMPLE_RECORDS - 1) * layout.stride]),
    };
    this.shared?.channel.close();
    const channel: Shared['channel'] = this.pool.open(job, plainRules, streakReceiver);
    this.shared = { template, context: this.context, channel, blocks: new WeakSet() };
  }
}
