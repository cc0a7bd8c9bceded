// Hands over a document's events: the rows that templates have written, and those that the finder makes between them.
// Some may go before the document's end, in the hope that nothing later bears on them.
import { batchWith, type EventBatch } from '../../events/batch.js';
import { idAt } from '../../events/row.js';
import { type EventSink, InputError } from '../reader.js';
import type { RowTarget } from '../templates/learner.js';
import { briefText, DocumentEvents, type Replay } from './events/document.js';
import type { EventFinder, RdfSink } from './events/finder.js';
import type { HeldRows } from './templates/document-rows.js';
import { Interleaver } from './templates/interleave.js';

/** Rejections cannot be withdrawn, so they wait in memory. */
const MAX_WAITING_REJECTIONS = 100_000;

/** What had been read at some line: so many of the finder's subjects, and so many batches of rows. */
export interface Extent {
  readonly subjects: number;
  readonly batches: number;
}

export class Delivery {
  /** Whether rows stay in memory, so that they can be given again. */
  keepsRows = false;
  private readonly events: DocumentEvents;

  constructor(
    private readonly finder: EventFinder,
    private readonly held: HeldRows | undefined,
    private readonly sink: EventSink,
    private readonly target: () => RowTarget | undefined,
    replay: Replay | undefined,
  ) {
    this.events = new DocumentEvents(finder, replay);
  }

  get extent(): Extent {
    return { subjects: this.finder.graph.subjectCount, batches: this.held?.count ?? 0 };
  }

  /** False if what it has given so far does not hold. */
  giveEarly({ subjects, batches }: Extent): boolean {
    const { events, finder } = this;
    if (finder.graph.isStale || events.refused.length > MAX_WAITING_REJECTIONS) return false;
    const { sink, flush } = this.among(batches);
    try {
      finder.graph.consult(() => {
        events.giveEarly(sink, subjects);
        flush();
      });
    } catch (error) {
      // It comes again at the end, unless a later triple mends it or a later fault comes first.
      if (error instanceof InputError) return false;
      throw error;
    }
    return true;
  }

  finish(): Promise<void> {
    const { sink, flush } = this.among(this.extent.batches);
    return this.events.finish(sink, flush);
  }

  /** A sink that puts the finder's events among the rows that are left of the first `count` batches. */
  private among(count: number): { sink: RdfSink; flush: () => void } {
    const { sink, finder } = this;
    const target = this.target();
    const batches = this.held?.take(count, this.keepsRows) ?? [];
    if (batches.length === 0 || target?.addBatch === undefined) return { sink, flush: () => {} };
    const { addBatch, originals, pathsOf } = target;
    const batch = (rows: EventBatch): void =>
      addBatch(originals ? batchWith(rows, { originalOf: (row) => briefText(String(idAt(rows, row))) }) : rows);
    const merged = new Interleaver(
      batches,
      { event: sink.event.bind(sink), batch },
      finder.options.needs.paths,
      pathsOf,
    );
    return {
      sink: { event: (found) => merged.event(found), reject: sink.reject.bind(sink) },
      flush: () => merged.flush(),
    };
  }
}
