import type { Quad } from '@rdfjs/types';
import type { ProgramPlan } from '../../compiler/plan.js';
import type { Rejection, SourceEvent } from '../../events/event.js';
import { DocumentEvents } from '../../formats/rdf/events/document.js';
import { EventFinder, type RdfOptions, type RdfSink } from '../../formats/rdf/events/finder.js';
import { TripleStream } from '../../formats/rdf/events/stream.js';
import { parseTimePath } from '../../formats/rdf/events/time-path.js';
import { tripleOfQuad } from '../../formats/rdf/events/triple.js';
import type { QuadBlanks } from './quad-blanks.js';

export interface QuadOptions {
  /** The order of the quads does not matter: all are read first, and their events then go by time. */
  readonly document?: boolean;
  /** The property or path that holds an event's time. */
  readonly time?: string;
}

/** An engine, as quads need it. */
export interface QuadTarget {
  readonly pendingCalls: number;
  pushSource(event: SourceEvent, isSorted: boolean): void;
  settled(): Promise<void>;
}

type QuadRules = Pick<RdfOptions, 'needs' | 'knowledge'> & Partial<Pick<ProgramPlan, 'prefixes'>>;

/** A source waits while this many calls of async services are under way. */
export const MAX_PENDING_CALLS = 256;
const MAX_EVENT_SIZE = 2 ** 24;

/** Turns the quads of one source into events. */
export class QuadReader {
  private readonly ready: SourceEvent[] = [];
  private pushed = 0;
  private readonly finder: EventFinder;
  private readonly sink: RdfSink;
  private readonly stream: TripleStream | null;
  private readonly nameBlank: (label: string) => string;
  private count = 0;
  private countAtSilence = 0;
  private silentSince = Number.POSITIVE_INFINITY;
  hasEnded = false;

  constructor(
    rules: QuadRules,
    { document = false, time }: QuadOptions,
    blanks: QuadBlanks,
    reject: (rejection: Rejection) => void,
  ) {
    this.finder = new EventFinder({ ...rules, timePath: parseTimePath(time, rules.prefixes), file: 'quads' });
    this.sink = {
      event: (event) => this.ready.push(event),
      reject: ({ cause, message, text }) => reject({ cause, message, event: text }),
    };
    this.stream = document ? null : new TripleStream(this.finder, this.sink, { size: MAX_EVENT_SIZE, exceeded });
    this.nameBlank = (label) => blanks.nameOf(label, !document);
  }

  add(quad: Quad): void {
    if (!isQuad(quad)) throw new TypeError(`Item ${this.count + 1} of the source is no RDF/JS quad`);
    (this.stream ?? this.finder.encoder).add(tripleOfQuad(quad, ++this.count, this.nameBlank));
  }

  /** Pushes the next of the events that have ended. False if there is none. */
  pushNext(engine: QuadTarget): boolean {
    if (this.pushed < this.ready.length) {
      engine.pushSource(this.ready[this.pushed++], this.stream === null);
      return true;
    }
    if (this.pushed > 0) this.ready.length = this.pushed = 0;
    return false;
  }

  /** For a live clock. Ends and pushes the open event once no quad has come for `pause`. False if there was none. */
  endIfSilent(engine: QuadTarget, now: number, pause: number): boolean {
    if (this.count > this.countAtSilence || engine.pendingCalls >= MAX_PENDING_CALLS) this.silentSince = now;
    this.countAtSilence = this.count;
    if (now - this.silentSince < pause) return false;
    this.stream?.endOpen();
    const hasEvents = this.pushed < this.ready.length;
    while (this.pushNext(engine));
    return hasEvents;
  }

  async end(): Promise<void> {
    this.hasEnded = true;
    if (this.stream !== null) return this.stream.end();
    await new DocumentEvents(this.finder).finish(this.sink);
    this.ready.sort((left, right) => left.time - right.time);
  }
}

export function isQuad(item: unknown): item is Quad {
  const quad = item as Partial<Quad> | null | undefined;
  return quad?.subject?.termType !== undefined && quad.graph?.termType !== undefined;
}

function exceeded(position: number): never {
  throw new RangeError(
    `The event or graph at quad ${position} has over ${MAX_EVENT_SIZE} characters; read the source with { document: true }`,
  );
}
