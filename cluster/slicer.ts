// Turns the events of one piece of the input into batches. Each slice gives every shard one, so all see the clock.
import { Document } from '../formats/document.js';
import { FutureGuard } from '../formats/future-guard.js';
import { type InputEvent, type InputRejection, rejectionOf } from '../formats/reader.js';
import { type Batch, BatchWriter, type Original, type Slice, type StreamPart } from './batch.js';
import { horizonOf, lateness } from './lateness.js';
import type { Deliver, Router } from './router.js';

export interface Slicer {
  add(event: InputEvent): void;
  end(): void;
}

export interface SliceSink {
  /** `batches` is by shard. They must reach their shard in the order of `due`, and for one piece in the order given. */
  slice(batches: readonly Batch[], due: number): void;
  reject(rejection: InputRejection): void;
}

export interface SliceSizes {
  /** The events of a document that are sorted together. */
  readonly run: number;
  /** The most events in a slice. */
  readonly slice: number;
  /** The largest share of a run in a slice. */
  readonly share: number;
}

/** Flink's cost is mostly for each batch, not for each event in it. */
const DOCUMENT_SIZES: SliceSizes = { run: 2 ** 20, slice: 2 ** 17, share: 1 };
/** A stream's events carry their text. */
const STREAM_SIZES: Pick<SliceSizes, 'slice'> = { slice: 2 ** 15 };

/** The input whose events may wait in one subtask's memory for their turn. */
const HELD_BYTES = 2 ** 28;

/** At worst all runs overlap in time, and the shards hold a slice of each. So a larger input is cut finer. */
export function sizesFor(inputBytes: number, parallelism: number): SliceSizes {
  return { ...DOCUMENT_SIZES, share: Math.min(1, (HELD_BYTES * parallelism) / inputBytes) };
}

class SliceWriter {
  size = 0;
  first = Number.NaN;
  private last = Number.NaN;
  private readonly writers: readonly BatchWriter[];
  private readonly deliver: Deliver = (shard, form, event) => this.writers[shard].add(form, event);

  constructor(private readonly router: Router) {
    this.writers = Array.from({ length: router.shards }, () => new BatchWriter());
  }

  /** Takes events in order of time. */
  add(event: InputEvent): void {
    if (this.size++ === 0) this.first = event.time;
    this.last = event.time;
    this.router.route(event, this.deliver);
  }

  seal(slice: Omit<Slice, 'first' | 'last'>, streamPart?: (shard: number) => StreamPart): Batch[] {
    const { first, last } = this;
    return this.writers.map((writer, shard) => writer.seal({ ...slice, first, last }, streamPart?.(shard)));
  }
}

/** Sorts a run at a time. A slice is due at its first event's time, so the shards merge the runs as they go. */
export class DocumentSlicer implements Slicer {
  private run: Document;
  private count = 0;
  private place = 0;

  constructor(
    private readonly router: Router,
    private readonly piece: number,
    private readonly sink: SliceSink,
    private readonly sizes = DOCUMENT_SIZES,
  ) {
    this.run = this.newRun();
  }

  add(event: InputEvent): void {
    this.run.add(event);
    if (++this.count === this.sizes.run) this.end();
  }

  end(): void {
    const size = Math.min(this.sizes.slice, Math.max(1, Math.floor(this.run.size * this.sizes.share)));
    let slice = new SliceWriter(this.router);
    for (const events of this.run.inTimeOrder()) {
      for (const event of events) {
        if (slice.size === size) {
          this.send(slice);
          slice = new SliceWriter(this.router);
        }
        slice.add(event);
      }
    }
    if (slice.size > 0) this.send(slice);
    this.run = this.newRun();
  }

  private send(slice: SliceWriter): void {
    this.sink.slice(slice.seal({ piece: this.piece, place: this.place++, count: this.count }), Math.floor(slice.first));
    this.count = 0;
  }

  private newRun(): Document {
    return new Document({ needs: this.router.program.needs, knowledge: this.router.options.knowledge });
  }
}

export interface StreamPiece {
  readonly piece: number;
  readonly maxDelay: number;
  preamble(): string | undefined;
}

/** A slice is due in the order of the pieces. What is late within it is rejected here, and the shards do the rest. */
export class StreamSlicer implements Slicer {
  private events: InputEvent[] = [];
  private place = 0;
  private readonly hasSilence: boolean;

  constructor(
    private readonly router: Router,
    private readonly source: StreamPiece,
    private readonly sink: SliceSink,
    private readonly sizes = STREAM_SIZES,
  ) {
    this.hasSilence = router.program.plan.rules.some(({ kind }) => kind === 'silence');
  }

  add(event: InputEvent): void {
    if (this.events.push(event) === this.sizes.slice) this.end();
  }

  end(): void {
    const { router, source } = this;
    const read = this.events;
    this.events = [];
    const events = this.timely(read).sort((a, b) => a.time - b.time);
    if (events.length === 0) return;
    const slice = new SliceWriter(router);
    const originals = Array.from({ length: router.shards }, (): Original[] => []);
    for (const [index, event] of events.entries()) {
      slice.add(event);
      originals[index % router.shards].push([event.time, event.line, event.text]);
    }
    const streamPart = (shard: number): StreamPart => ({
      file: events[0].file,
      preamble: source.preamble(),
      originals: originals[shard],
      // Only a silence cares when the stream began.
      starts: this.hasSilence && shard === 0 ? events.map(({ time }) => time) : [slice.first],
    });
    const batches = slice.seal({ piece: source.piece, place: this.place++, count: read.length }, streamPart);
    this.sink.slice(batches, source.piece);
  }

  private timely(read: readonly InputEvent[]): InputEvent[] {
    const timely: InputEvent[] = [];
    const reject = (rejection: InputRejection): void => this.sink.reject(rejection);
    let latest = Number.NEGATIVE_INFINITY;
    const event = (candidate: InputEvent): void => {
      const horizon = horizonOf(latest, this.source.maxDelay);
      if (candidate.time < horizon) reject(rejectionOf(candidate, lateness(candidate.time, horizon)));
      else timely.push(candidate);
      latest = Math.max(latest, candidate.time);
    };
    // The event before the slice's first is not known here, so the one after it stands in.
    const guard = new FutureGuard(
      { event, reject },
      read.length > 1 ? Math.min(read[0].time, read[1].time) : undefined,
    );
    for (const candidate of read) guard.event(candidate);
    return timely;
  }
}
