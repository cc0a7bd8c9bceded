// Shares an input's bytes out between a compiled template and the format's library, and decides when to learn.
import { CodeCache } from '../../compiler/emit/code.js';
import { DEFAULT_INPUT_LIMITS, type InputNeeds, type ReadOptions } from '../reader.js';
import type { Learner, RowTarget } from './learner.js';
import { compileTemplate, type Matcher } from './matcher.js';
import { Scanner } from './scanner.js';
import type { RecordSink } from './template.js';

/** Optimising a matcher costs as much as reading this much. The library does so first, unless more is sure to come. */
const BREAK_EVEN_BYTES = 2 ** 22;
/** What the library reads before a template is learnt anew. Each lesson doubles it. */
const FIRST_PATIENCE = 2 ** 18;
/** The library reads this much in a row before a lesson, so that the lesson is not drawn from the odd records alone. */
const SAMPLE_BYTES = 12_000;
/** A template is good enough if it reads this many times as much as the library. */
const GOOD_RATIO = 32;
/** Setting up an earlier reader's template does not pay for less. */
const LEAST_BYTES = 2 ** 15;
/** The scanner holds this much of a chunk at once, and a margin. A longer record than that may go to the library. */
const [WINDOW_BYTES, RECORD_BYTES] = [2 ** 18, 2 ** 15];
const SHORTEST_RUN = 16;
/** Every new header brings new code, and a service must not keep all of it. */
const MAX_FUNCTIONS = 1000;
const LONGEST_STRETCH = 2 ** 16;
/** Each matched record earns one credit, and a miss costs about as much time as two of them save. */
const [MOST_CREDIT, LEAST_CREDIT, MISS_COST] = [32, -20, 2];
/** The library may need many steps to get between two records, as while one waits. Every so many, a step is long. */
const SHORT_STEPS = 64;

/** What the readers of one format have learnt for one program, such as those of a service's messages. */
class Memory {
  lesson: unknown;
  code = new CodeCache(true);
  lessons = 0;
  /** Bytes since the last lesson. */
  missed = 0;
  matched = 0;
  /** How many have matched in all. */
  records = 0;
}

const memories = new WeakMap<InputNeeds, Map<string, Memory>>();

export interface FeedTarget extends RowTarget {
  /** Gives bytes to the format's library. */
  read(bytes: Uint8Array): void | Promise<void>;
  /** Seals the batch if it is full, and says how many more rows fit in its arrays as they are. */
  makeRoom(): number;
}

export class TemplateFeed {
  private readonly memory: Memory;
  private readonly maxBytes: number;
  private readonly isLarge: boolean;
  private readonly scanner = new Scanner();
  private matcher: { readonly match: Matcher; readonly sink: Pick<RecordSink, 'begin' | 'end'> } | undefined;
  private hasRecalled = false;
  private offered = 0;
  private credit = 0;
  private steps = 0;
  /** What the library has still to read before the next lesson, if one is due. */
  private sampleLeft: number | undefined;
  /** The part of the current chunk in which the scanner's records start. */
  private windowFrom = 0;
  private windowLimit = 0;
  private isLastWindow = false;
  private isWithinCharacter = false;

  constructor(
    private readonly learner: Learner,
    private readonly target: FeedTarget,
    { needs, size = 0, limits = DEFAULT_INPUT_LIMITS }: ReadOptions,
  ) {
    const byName = memories.get(needs) ?? new Map<string, Memory>();
    this.memory = byName.get(learner.name) ?? new Memory();
    memories.set(needs, byName.set(learner.name, this.memory));
    this.memory.lesson ??= learner.firstLesson?.();
    this.isLarge = size >= BREAK_EVEN_BYTES;
    if (this.isLarge) this.offered = size;
    // No text has more characters than bytes.
    this.maxBytes = limits.eventSize;
  }

  async write(chunk: Uint8Array): Promise<void> {
    this.offered += chunk.length;
    this.windowLimit = 0;
    for (let at = 0; at < chunk.length; ) {
      const line = this.isWithinCharacter ? undefined : this.learner.nextLine(chunk[at]);
      if (line !== undefined) {
        this.prepare();
        if (this.sampleLeft === undefined) at = this.match(chunk, at, line);
        if (at === chunk.length) return;
      }
      const end = this.endOfRecord(chunk, at + this.stretch(line !== undefined));
      await this.target.read(chunk.subarray(at, end));
      this.isWithinCharacter = chunk[end - 1] >= 0x80;
      if (this.offered >= LEAST_BYTES) this.memory.missed += end - at;
      if (this.sampleLeft !== undefined) this.sampleLeft -= end - at;
      at = end;
    }
  }

  private get mayRecall(): boolean {
    return !this.hasRecalled && this.memory.lesson !== undefined && this.offered >= LEAST_BYTES;
  }

  /** Between two records: takes up an earlier reader's lesson, or starts or ends a sample. */
  private prepare(): void {
    const { memory } = this;
    if (this.mayRecall) {
      this.bind();
      this.hasRecalled = this.matcher !== undefined || this.credit === LEAST_CREDIT;
    }
    if (this.sampleLeft !== undefined && this.sampleLeft <= 0) {
      this.sampleLeft = undefined;
      memory.lessons++;
      memory.missed = 0;
      memory.matched = 0;
      memory.lesson = this.learner.learn();
      this.hasRecalled = true;
      this.credit = 0;
      this.bind();
    } else if (this.sampleLeft === undefined && memory.missed >= this.patience) {
      if (memory.matched <= GOOD_RATIO * memory.missed) this.sampleLeft = SAMPLE_BYTES;
      else [memory.missed, memory.matched] = [0, 0];
    }
  }

  private get patience(): number {
    const { lessons, lesson } = this.memory;
    if (lessons > 0) return FIRST_PATIENCE * 2 ** lessons;
    return this.isLarge && lesson === undefined ? 0 : BREAK_EVEN_BYTES;
  }

  private bind(): void {
    if (this.memory.code.size > MAX_FUNCTIONS) this.memory.code = new CodeCache(true);
    const { lesson, code } = this.memory;
    const bound = lesson === undefined ? undefined : this.learner.bind(lesson, this.target);
    this.matcher = undefined;
    if (bound === undefined) return;
    const isFixed = this.isLarge && this.target.originals === undefined;
    if (isFixed) this.scanner.reserve(WINDOW_BYTES + RECORD_BYTES);
    this.windowLimit = 0;
    this.matcher = { match: compileTemplate(bound, code, this.scanner, isFixed), sink: bound.sink };
  }

  /** Gives the start of the first record that does not match. */
  private match(chunk: Uint8Array, start: number, line: number): number {
    const { scanner, matcher } = this;
    if (matcher === undefined) return start;
    scanner.firstLine = line;
    scanner.breaks = 0;
    let at = start;
    do {
      if (at >= this.windowLimit) this.load(chunk, at);
      // A long run in slow code would be optimised twice, once for the rest of that run.
      const room = Math.min(this.target.makeRoom(), SHORTEST_RUN + (this.memory.records >> 8));
      scanner.room = room;
      matcher.sink.begin();
      const from = this.windowFrom;
      at = from + matcher.match(scanner, at - from, this.windowLimit - from, this.maxBytes);
      this.memory.records = Math.min(this.memory.records + room - scanner.room, 2 ** 24);
      this.credit = Math.min(MOST_CREDIT, this.credit + room - scanner.room);
    } while (at < chunk.length && (scanner.room === 0 || (at >= this.windowLimit && !this.isLastWindow)));
    matcher.sink.end?.();
    if (at > start) this.learner.skipTo(line + scanner.breaks);
    this.memory.matched += at - start;
    return at;
  }

  private load(chunk: Uint8Array, at: number): void {
    this.matcher?.sink.end?.();
    // Memory that threads share is copied byte by byte, unless both ends are aligned alike.
    const from = Math.max(0, at - ((chunk.byteOffset + at) % 8));
    const window = chunk.subarray(from, from + WINDOW_BYTES + RECORD_BYTES);
    this.scanner.load(window, this.target.originals !== undefined);
    this.windowFrom = from;
    this.isLastWindow = from + window.length === chunk.length;
    this.windowLimit = this.isLastWindow ? chunk.length : from + WINDOW_BYTES;
    // What follows the chunk's last line is no record yet.
    const lines = this.isLastWindow ? window.subarray(at - from).lastIndexOf(this.learner.endBytes[0]) + 1 : 0;
    if (lines > 0) this.windowLimit = at + lines;
  }

  /** How much the library reads before the record ends after which the template is tried again. */
  private stretch(isBetweenRecords: boolean): number {
    if (this.sampleLeft !== undefined && this.sampleLeft > 0) return this.sampleLeft;
    if (!isBetweenRecords && (this.matcher !== undefined || this.mayRecall || this.isLessonDue)) {
      return ++this.steps % SHORT_STEPS === 0 ? LONGEST_STRETCH / 4 : 0;
    }
    this.steps = 0;
    if (this.matcher === undefined && !this.mayRecall) return LONGEST_STRETCH;
    this.credit = Math.max(LEAST_CREDIT, this.credit - MISS_COST);
    return this.credit >= -MISS_COST ? 0 : LONGEST_STRETCH >> ((this.credit - LEAST_CREDIT) / MISS_COST);
  }

  private get isLessonDue(): boolean {
    return this.sampleLeft !== undefined || this.memory.missed >= this.patience;
  }

  private endOfRecord(chunk: Uint8Array, from: number): number {
    const [first, second = first] = this.learner.endBytes;
    for (let at = from; at < chunk.length; at++) {
      if (chunk[at] === first || chunk[at] === second)
        return chunk[at + 1] === first && chunk[at] !== first ? at + 2 : at + 1;
    }
    return chunk.length;
  }
}
