import type { EventBatch } from '../../events/batch.js';
import { withDeclaration } from '../../formats/advice.js';
import { withDeclared } from '../../formats/declarations.js';
import { FIELD_OPTIONS, unmetOption } from '../../formats/findings.js';
import type { ReadingOptions, RulesInUse } from '../../formats/open.js';
import { isRdfFormat } from '../../formats/rdf/syntaxes.js';
import { InputError, type InputRejection, type InputVocabulary, joinVocabularies } from '../../formats/reader.js';
import { type ClockSettings, DEFAULT_MAX_LAG, DEFAULT_SOURCE_TIMEOUT } from '../../stream/clock-settings.js';
import { LiveMerge } from '../../stream/live-merge.js';
import { Merge, type Unordered } from '../../stream/merge.js';
import { BATCHES_HELD, optimistic, Withdrawal } from '../../stream/optimistic.js';
import { DEFAULT_MAX_DELAY } from '../../stream/watermark.js';
import { DiskSort } from './disk-sort.js';
import type { InputFile } from './file.js';
import { LiveFile } from './live.js';
import { checkRoomForDocument, checkRoomForWaiting } from './memory.js';
import { BLOCK_BYTES, type FileJob, type FileReading, fallsIntoGraphs, isSmall, openFile } from './reading.js';
import { mayPause } from './source.js';
import { bytesToShare } from './split.js';
import { ReaderPool } from './threads/pool.js';

/** With more open at once, each is read on one thread, and documents are sorted first. */
const MANY_INPUTS = 16;
/** Less than this many blocks are sorted before an optimistic run would have begun. */
const LEAST_OPTIMISTIC_BLOCKS = BATCHES_HELD;
/** Each event that is far ahead of its neighbours keeps its batch in memory. */
const MAX_WAITING_BATCHES = 8 * BATCHES_HELD;

export interface InputSettings {
  /** Regular files are read as streams too. */
  readonly stream?: boolean;
  readonly maxDelay?: number;
  /** With `auto`, silence moves the clock if the events are of the present. The default is `events`. */
  readonly clock?: 'auto' | ClockSettings['kind'];
  readonly sourceTimeout?: number;
  readonly maxLag?: number;
  /** Is told when a followed file is missing, or may have lost lines. */
  warn?(message: string): void;
  readonly reading?: ReadingOptions;
  readonly keepsRejections?: boolean;
  /** Nobody has said what format standard input has. */
  readonly isFormatGuessed?: boolean;
  /** Without one, threads are started as they are needed, and ended with the inputs. */
  readonly pool?: ReaderPool;
  readonly blockBytes?: number;
  /** How much of the documents is sorted in memory. */
  readonly sortBytes?: number;
}

export interface InputProgress {
  /** Events read, whether or not a rule names them. */
  events: number;
  bytes: number;
  /** Null unless all inputs are regular files. */
  readonly totalBytes: number | null;
  /** The documents' events that are kept, once all are read and sorted. */
  kept: number | null;
}

type Reject = (rejection: InputRejection) => void;

/** Starts the threads that these files repay. The sooner, the more of their start is hidden. */
export function startThreads(pool: ReaderPool, files: readonly InputFile[], stream = false): void {
  const shared = files.filter((file) => bytesToShare(file, stream) > 0);
  const bytes = shared.reduce((sum, file) => sum + bytesToShare(file, stream), 0);
  pool.expect(bytes, [...new Set(shared.map(({ format }) => format.name))]);
}

/**
 * Files as one sequence of events: documents sorted, and streams merged with them by time. Both `sorted` and
 * `optimistic` give their `Merge` after each batch, and what it has ready must be taken before the next.
 */
export class Inputs {
  readonly progress: InputProgress;
  readonly hasStreams: boolean;
  private readonly readings = new Map<number, FileReading>();
  /** By file: the rejections that have been given, which a second reading does not repeat. */
  private readonly rejected: number[];

  constructor(
    readonly files: readonly InputFile[],
    private readonly rules: RulesInUse,
    readonly settings: InputSettings = {},
  ) {
    const totalBytes = files.reduce((sum, { size }) => sum + (size ?? Number.NaN), 0);
    this.progress = { events: 0, bytes: 0, totalBytes: Number.isNaN(totalBytes) ? null : totalBytes, kept: null };
    this.hasStreams = files.some((file) => this.isStream(file));
    this.rejected = files.map(() => 0);
  }

  /** The names met so far. */
  get vocabulary(): InputVocabulary {
    return joinVocabularies(this.files.flatMap((_, place) => this.readings.get(place)?.vocabulary ?? []));
  }

  /** Whether `optimistic` can be tried, and is worth it. */
  get allowsOptimism(): boolean {
    const { files, settings } = this;
    // Any other RDF document has no events before its end.
    const suits = (file: InputFile): boolean =>
      !isRdfFormat(file.format.name) ||
      isSmall(file) ||
      fallsIntoGraphs(file, withDeclared(settings.reading ?? {}, file.declared));
    if (this.hasStreams || !files.every(suits)) return false;
    // Rejections are kept file by file.
    if (files.length > (settings.keepsRejections ? 1 : MANY_INPUTS)) return false;
    const bytes = files.reduce((sum, file) => sum + Math.max(file.size ?? 0, bytesToShare(file, false)), 0);
    return bytes >= LEAST_OPTIMISTIC_BLOCKS * (settings.blockBytes ?? BLOCK_BYTES);
  }

  preambleOf(name: string): string | undefined {
    return this.readings.get(this.files.findIndex((file) => file.name === name))?.preamble;
  }

  /** Documents are read to their ends first. After a fault in a stream, the events that waited still come. */
  async *sorted(reject: Reject): AsyncGenerator<Merge> {
    const { files, settings } = this;
    const pool = this.begin();
    let sort = new DiskSort(settings.sortBytes);
    const streams: Unordered[] = [];
    const maxDelay = settings.maxDelay ?? DEFAULT_MAX_DELAY;
    const { clock = 'events', sourceTimeout = DEFAULT_SOURCE_TIMEOUT, maxLag = DEFAULT_MAX_LAG } = settings;
    const isAlwaysLive = clock === 'live';
    const streamCount = files.filter((file) => this.isStream(file)).length;
    let merge: Merge | undefined;
    try {
      while (!(await this.sortDocuments(sort, pool, reject))) {
        sort.close();
        sort = new DiskSort(settings.sortBytes);
      }
      for (const [place, file] of files.entries()) {
        if (!this.isStream(file)) continue;
        const isLive = clock !== 'events' && mayPause(file);
        const live = isLive ? new LiveFile(`${place}`, file.isFollowed === true, maxDelay, isAlwaysLive) : undefined;
        streams.push({ maxDelay, live, batches: this.read(place, pool, streamCount, reject, { live }) });
      }
      const hasDocuments = streamCount < files.length;
      if (hasDocuments) this.progress.kept = sort.size;
      if (streamCount === 0) this.checkOptions();
      const all = [...(hasDocuments ? sort.sorted() : []), ...streams];
      merge = streams.some(({ live }) => live)
        ? new LiveMerge(all, reject, { isAlwaysLive, maxDelay, sourceTimeout, maxLag })
        : new Merge(all, reject);
      for await (const _ of merge.steps()) {
        yield merge;
        if (streamCount > 0) checkRoomForWaiting(merge.waiting);
      }
      if (streamCount > 0) this.checkOptions();
    } catch (error) {
      if (merge === undefined || !(error instanceof InputError)) throw error;
      merge.cutShort();
      yield merge;
      throw error;
    } finally {
      sort.close();
      if (pool !== settings.pool) pool.close();
    }
  }

  /** Gives events while documents are still being read. After a `Withdrawal`, `sorted` starts again from the first. */
  async *optimistic(reject: Reject): AsyncGenerator<Merge> {
    const { files, settings } = this;
    const pool = this.begin();
    const documents = files.map((_, place) =>
      optimistic(this.read(place, pool, files.length, reject, { isOptimistic: true })),
    );
    const merge = new Merge(documents, reject);
    try {
      for await (const _ of merge.steps()) {
        yield merge;
        if (merge.waiting.slices.length > MAX_WAITING_BATCHES * files.length) throw new Withdrawal();
      }
      this.checkOptions();
    } finally {
      if (pool !== settings.pool) pool.close();
    }
  }

  /** False if a large RDF document has withdrawn the events that it gave before its end. */
  private async sortDocuments(sort: DiskSort, pool: ReaderPool, reject: Reject): Promise<boolean> {
    Object.assign(this.progress, { events: 0, bytes: 0 });
    try {
      for (const [place, file] of this.files.entries()) {
        if (!this.isStream(file)) for await (const batch of this.read(place, pool, 1, reject)) await sort.add(batch);
      }
      return true;
    } catch (error) {
      if (error instanceof Withdrawal) return false;
      throw error;
    }
  }

  /** Throws if an option names a field that no record has had. In RDF, `--time` names a property. */
  private checkOptions(): void {
    const hasRdf = this.files.some(({ format }) => isRdfFormat(format.name));
    const unmet = unmetOption(
      this.vocabulary.findings ?? [],
      FIELD_OPTIONS.filter((option) => option !== 'time' || !hasRdf),
    );
    if (unmet === undefined) return;
    const { file, option, message } = unmet;
    const declared = this.settings.reading?.[option]
      ? undefined
      : this.files.find(({ name }) => name === file)?.declared;
    throw new Error(declared ? `${file}: ${withDeclaration(message, file, declared)}` : message);
  }

  private worded(message: string, { name, declared }: InputFile): string {
    return declared || this.files.length > 1 ? withDeclaration(message, name, declared) : message;
  }

  private isStream({ size }: InputFile): boolean {
    return this.settings.stream === true || size === null;
  }

  private begin(): ReaderPool {
    const { pool = new ReaderPool(), stream } = this.settings;
    startThreads(pool, this.files, stream);
    Object.assign(this.progress, { events: 0, bytes: 0 });
    return pool;
  }

  /** `together` inputs are open at once, and share the memory for blocks. */
  private async *read(
    place: number,
    pool: ReaderPool,
    together: number,
    reject: Reject,
    way: Pick<FileJob, 'live' | 'isOptimistic'> = {},
  ): AsyncGenerator<EventBatch> {
    const { progress, rejected, settings } = this;
    const file = this.files[place];
    const stream = this.isStream(file);
    const earlier = this.readings.get(place);
    let [bytes, events, emptyBlocks] = [0, 0, 0];
    let rejections = earlier?.again ? rejected[place] : 0;
    const job: FileJob = {
      ...way,
      file,
      stream,
      rowBytes: settings.sortBytes,
      warn: settings.warn,
      rules: this.rules,
      options: withDeclared(settings.reading ?? {}, file.declared),
      keepsRejections: settings.keepsRejections,
      blankScope: place === 0 ? undefined : `input${place + 1}`,
      pool: together > MANY_INPUTS ? undefined : pool,
      blockBytes: settings.blockBytes ?? BLOCK_BYTES >> Math.min(4, Math.floor(Math.log2(together))),
      reject: (rejection) => {
        if (++rejections <= rejected[place]) return;
        reject({ ...rejection, message: this.worded(rejection.message, file) });
        rejected[place]++;
      },
      onBlock: (bytesRead, count) => {
        progress.bytes += bytesRead - bytes;
        progress.events += count;
        [bytes, events] = [bytesRead, events + count];
        emptyBlocks = count === 0 ? emptyBlocks + 1 : 0;
        // A document's reader that gives no events is keeping them.
        if (!stream && emptyBlocks > 2) checkRoomForDocument(file.name);
      },
    };
    const reading = earlier?.again ? earlier : await openFile(job);
    this.readings.set(place, reading);
    try {
      yield* earlier?.again?.(job) ?? reading.batches();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const isGuessed = file.path === null && settings.isFormatGuessed && events === 0 && error.line !== undefined;
      if (!isGuessed) throw new InputError(this.worded(error.reason, file), error.file, error.line);
      const hint = 'Standard input is read as Turtle, TriG, N-Triples or N-Quads unless --format says otherwise.';
      throw new InputError(`${error.reason}\n${hint}`, error.file, error.line);
    }
  }
}
