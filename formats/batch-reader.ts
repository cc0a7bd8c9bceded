// A format's reader, with bytes or text going in and batches coming out.
import type { EventBatch } from '../events/batch.js';
import { BatchBuilder } from '../events/builder.js';
import type { Dictionary } from '../events/dictionary.js';
import type { PathsOf } from '../events/schemas.js';
import { decoded, decoderFor, slicesOf } from './decode.js';
import {
  type CreateReader,
  InputError,
  type InputEvent,
  type InputRejection,
  type Reader,
  type ReadOptions,
} from './reader.js';
import { TemplateFeed } from './templates/feed.js';
import { Originals } from './templates/originals.js';

/** A place between two records. With the input's first lines, it is all that a reader needs to go on from there. */
export interface Position {
  /** How many lines are before it. */
  readonly lines: number;
  /** What the values before it have shown of how the input is written. */
  readonly conventions: readonly { way: string | undefined; isAssumed: boolean }[];
}

type Chunk = string | Uint8Array;

export interface BatchOutput {
  readonly pathsOf: PathsOf;
  readonly dictionary?: Dictionary;
  /** Whether batches get an `originalOf`. */
  readonly keepsOriginals: boolean;
  /** Whether the reader may take short cuts after which it sometimes has to restart. */
  readonly mayRestart?: boolean;
  /** Gives the input from its start for that. Without it, restarts are the caller's business. */
  readonly again?: () => Iterable<Chunk> | AsyncIterable<Chunk>;
  reject(rejection: InputRejection): void;
}

const ROWS_PER_BATCH = 2 ** 15;
/** UTF-8 has no bytes for it. */
const HALF_CHARACTER = /\p{Surrogate}/u;

export class BatchReader {
  readonly reader: Reader;
  private readonly builder: BatchBuilder;
  private readonly ready: EventBatch[] = [];
  private readonly originals: Originals | undefined;
  private readonly templates: TemplateFeed | undefined;
  private decode: ReturnType<typeof decoderFor>;
  /** To be added to the lines as the reader numbers them. */
  private lineShift = 0;
  private isPriming = false;
  private isRereading = false;
  /** The length of all chunks so far. */
  private written = 0;

  constructor(
    createReader: CreateReader,
    private readonly options: ReadOptions,
    private readonly output: BatchOutput,
  ) {
    this.builder = new BatchBuilder(output.pathsOf, output.dictionary);
    this.decode = decoderFor(options.file);
    const { again } = output;
    this.reader = createReader(Object.assign({}, options, { again: again && (() => decoded(again(), options.file)) }), {
      event: (event) => this.add(event),
      reject: (rejection) => {
        if (!this.isPriming && !this.isRereading)
          output.reject({ ...rejection, line: rejection.line + this.lineShift });
      },
    });
    this.originals = output.keepsOriginals ? new Originals() : undefined;
    const { builder, originals } = this;
    const target = {
      builder,
      originals,
      pathsOf: output.pathsOf,
      addBatch: output.mayRestart ? this.addBatch.bind(this) : undefined,
      read: this.read.bind(this),
      makeRoom: this.makeRoom.bind(this),
    };
    this.reader.learner?.open?.(target);
    this.templates = this.reader.learner && new TemplateFeed(this.reader.learner, target, options);
  }

  /** After whole lines. Undefined within a record, and once the values have shown several ways of writing. */
  get position(): Position | undefined {
    const { lines, conventions = [] } = this.reader;
    if (lines === undefined || conventions.some(({ way }) => way === 'mixed')) return undefined;
    return {
      lines: lines + this.lineShift,
      conventions: conventions.map(({ way, isAssumed }) => ({ way, isAssumed })),
    };
  }

  /** The position, if another reader that goes on from it would miss nothing. */
  get handover(): Position | undefined {
    return this.reader.conventions?.some(({ keepsValues }) => keepsValues) ? undefined : this.position;
  }

  /** Learns the header and the way of times from an input's first lines, and keeps nothing else of them. */
  async prime(lead: string | Uint8Array): Promise<void> {
    this.isPriming = true;
    await this.write(lead);
    await this.end();
    this.isPriming = false;
  }

  /** Goes from one position to any other. What has been read must have been taken. */
  moveTo({ lines, conventions }: Position): void {
    const { reader } = this;
    this.lineShift = lines - (reader.lines ?? 0);
    this.decode = decoderFor(this.options.file, false);
    for (const [index, convention] of (reader.conventions ?? []).entries()) {
      Object.assign(convention, conventions[index]);
    }
  }

  /** For a caller that has made the reader start again. */
  rewind(): void {
    this.written = 0;
    this.decode = decoderFor(this.options.file);
  }

  /** A chunk may end anywhere, but is read fastest if it is many whole lines. Its bytes may be reused afterwards. */
  async write(chunk: Chunk): Promise<void> {
    try {
      this.written += chunk.length;
      await this.feed(chunk);
      if (this.output.again && this.reader.learner?.restarts?.(false)) await this.reread(this.output.again());
    } catch (error) {
      throw this.placed(error);
    }
  }

  async end(): Promise<void> {
    try {
      this.decode(new Uint8Array(), false);
      while (this.output.again && this.reader.learner?.restarts?.(true)) await this.reread(this.output.again());
      await this.reader.end();
    } catch (error) {
      throw this.placed(error);
    }
  }

  /** The events since the last call. Those that fill no batch come too, unless `onlyFull`. */
  take(onlyFull = false): EventBatch[] {
    if (!onlyFull || this.builder.batch.length >= ROWS_PER_BATCH) this.seal();
    return this.ready.splice(0);
  }

  private async feed(chunk: Chunk): Promise<void> {
    const templates = this.isPriming ? undefined : this.templates;
    if (typeof chunk !== 'string') await (templates?.write(chunk) ?? this.read(chunk));
    else if (templates && !HALF_CHARACTER.test(chunk)) await templates.write(new TextEncoder().encode(chunk));
    else await this.reader.write(chunk);
  }

  /** Up to where it was. Bad lines were rejected the first time. */
  private async reread(chunks: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
    let left = this.written;
    this.decode = decoderFor(this.options.file);
    this.isRereading = true;
    for await (const chunk of chunks) {
      await this.feed(chunk.length > left ? chunk.slice(0, left) : chunk);
      left -= chunk.length;
      if (left <= 0) break;
    }
    this.isRereading = false;
  }

  private addBatch(batch: EventBatch): void {
    this.seal();
    this.ready.push(batch);
  }

  private async read(bytes: Uint8Array): Promise<void> {
    if (this.reader.writeBytes) return this.reader.writeBytes(bytes);
    for (const slice of slicesOf(bytes)) await this.reader.write(this.decode(slice, true));
  }

  private add(event: InputEvent): void {
    if (this.isPriming) return;
    if (this.builder.batch.length >= ROWS_PER_BATCH) this.seal();
    this.builder.add(event);
    this.originals?.add(event);
  }

  private makeRoom(): number {
    if (this.builder.batch.length >= ROWS_PER_BATCH) this.seal();
    return Math.min(this.builder.makeRoom(), ROWS_PER_BATCH - this.builder.batch.length);
  }

  private seal(): void {
    if (this.builder.batch.length === 0) return;
    const batch = this.builder.seal(this.originals?.seal());
    shiftLines(batch, this.lineShift);
    this.ready.push(batch);
  }

  private placed(error: unknown): unknown {
    if (!(error instanceof InputError) || error.line === undefined || this.lineShift === 0) return error;
    return new InputError(error.reason, error.file, error.line + this.lineShift);
  }
}

export function shiftLines({ lines, length }: EventBatch, shift: number): void {
  if (shift !== 0) for (let row = 0; row < length; row++) lines[row] += shift;
}
