// Lets templates read whole lines of whole statements in n3's place.
import type { BoundTemplate, Learner, RowTarget } from '../../templates/learner.js';
import { NEWLINE, type Scanner } from '../../templates/scanner.js';
import type { RecordSink } from '../../templates/template.js';
import type { Resumable } from '../parser.js';
import { lineEnd, spaces } from './holes.js';
import { type Phrase, TOP } from './phrase.js';
import { MAX_PHRASE_BYTES, type Phrasebook, Phrasebooks } from './phrasebook.js';
import type { RecordTemplate } from './record-template.js';
import { Run } from './run.js';
import type { Streaks } from './streaks.js';

/** A lesson costs what some hundred matched phrases save. An input that matches little earns a few now and then. */
const PHRASES_PER_LESSON = 2 ** 12;
const LESSONS_PER_SAMPLE = 16;

/** The first runs are cut short, so that a template for whole records can soon take over. */
const [FIRST_RUN_PHRASES, RUN_GROWTH] = [256, 8];

interface WholeRecords extends Pick<RecordTemplate, 'written' | 'fits' | 'endOfFirst'> {
  writeAll(scanner: Scanner, start: number): number;
}

export interface RunSink {
  /** Takes the runs that templates have matched. Each lasts until the next, or for good if the target has originals. */
  add(run: Run): void;
  /** If it can take whole records too. */
  streaks?(): (Pick<Streaks, 'missed' | 'wrote'> & { readonly template: WholeRecords | undefined }) | undefined;
}

export class StatementLearner implements Learner<Phrasebooks> {
  readonly name = 'n3';
  readonly endBytes = [NEWLINE];
  private shelf: Phrasebooks | undefined;
  private sink!: RunSink;

  constructor(
    /** The parser that reads now. */
    private readonly parser: () => Resumable,
    private readonly sinkFor: (target: RowTarget) => RunSink,
    readonly restarts?: Learner['restarts'],
  ) {}

  open(target: RowTarget): void {
    this.sink = this.sinkFor(target);
  }

  nextLine(): number | undefined {
    const parser = this.parser();
    return parser.driver.directives === undefined ? undefined : parser.nextLine();
  }

  skipTo(line: number): void {
    this.parser().skipTo(line);
  }

  firstLesson(): Phrasebooks {
    return new Phrasebooks();
  }

  /** Phrases are learnt where they are first missed, so a sample only allows some more attempts. */
  learn(): Phrasebooks {
    this.shelf ??= new Phrasebooks();
    this.shelf.earn(LESSONS_PER_SAMPLE);
    return this.shelf;
  }

  bind(shelf: Phrasebooks, target: RowTarget): BoundTemplate {
    this.shelf = shelf;
    const sink = new RunMatcher(shelf, this.parser, this.sink, target.originals !== undefined);
    return { template: (scanner, at) => sink.match(scanner, at), sink };
  }
}

class RunMatcher implements RecordSink {
  private run: Run | undefined = undefined;
  private spent: Run | undefined = undefined;
  /** How many of the run's phrases are in lines that were taken. */
  private taken = 0;
  private book: Phrasebook | undefined = undefined;
  private bookKey: { readonly syntax: string; readonly directives: string } | undefined = undefined;
  private likely: Phrase[] = [];
  private longestRun = FIRST_RUN_PHRASES;
  /** Where the template for whole records is to take over, or -1. */
  private entry = -1;
  /** The line at which it has stopped, until the next phrase. */
  private exitLine = -1;

  constructor(
    private readonly shelf: Phrasebooks,
    private readonly parser: () => Resumable,
    private readonly sink: RunSink,
    private readonly keepsRuns: boolean,
  ) {}

  /** A run may outlast many of these calls, so it begins at its first match. */
  begin(): void {}

  match(scanner: Scanner, start: number): number {
    if (this.run !== undefined && this.run.length >= this.longestRun && this.entry < 0) {
      this.longestRun *= RUN_GROWTH;
      this.end();
    }
    const end = this.matchRecords(scanner, start);
    return end > start ? end : this.matchPhrases(scanner, start);
  }

  /** A streak's first record goes into the run, since the lines before may belong to it. */
  private matchRecords(scanner: Scanner, start: number): number {
    const streaks = this.sink.streaks?.();
    const template = streaks?.template;
    if (streaks === undefined || template === undefined || start < this.entry) return start;
    const run = this.run ?? this.beginRun(scanner);
    const isEntry = start === this.entry;
    this.entry = -1;
    if (!template.fits(run) || !(isEntry || (run.startsWhole && run.length === 0))) {
      if (template.fits(run)) this.entry = template.endOfFirst(scanner, start);
      if (this.entry < 0) streaks.missed();
      return start;
    }
    run.endsWhole = true;
    this.end();
    const { written } = template;
    const end = template.writeAll(scanner, start);
    streaks.wrote(template.written - written, isEntry);
    this.exitLine = scanner.firstLine + scanner.breaks;
    this.beginRun(scanner);
    return end;
  }

  /** Up to the first line that ends outside any statement and graph. */
  private matchPhrases(scanner: Scanner, start: number): number {
    const run = this.run ?? this.beginRun(scanner);
    this.exitLine = -1;
    const book = this.book as Phrasebook;
    let { likely } = this;
    let context = TOP;
    for (let at = start; ; ) {
      at = spaces(scanner, at);
      const next = lineEnd(scanner, at);
      if (next >= 0) {
        at = next;
        if (context !== TOP || run.length === this.taken) continue;
        run.endsLine[run.length - 1] = 1;
        this.likely = likely;
        return at;
      }
      const line = scanner.firstLine + scanner.breaks;
      const phrase = book.match(scanner, at, context, likely);
      if (phrase === undefined) return -1;
      run.add(phrase, line, at, book.end);
      at = book.end;
      context = phrase.context;
      likely = phrase.followers;
    }
  }

  take(): boolean {
    this.taken = (this.run as Run).length;
    return true;
  }

  end(): void {
    const { run } = this;
    if (run === undefined) return;
    this.run = undefined;
    this.entry = -1;
    this.spent = this.keepsRuns ? undefined : run;
    run.close(this.taken);
    this.shelf.earn(run.length / PHRASES_PER_LESSON);
    if (run.length > 0) this.sink.add(run);
  }

  private beginRun(scanner: Scanner): Run {
    const { syntax, directives = '', blanks } = this.parser().driver;
    if (syntax !== this.bookKey?.syntax || directives !== this.bookKey.directives) {
      this.book = this.shelf.bookFor(syntax, directives);
      this.bookKey = { syntax, directives };
      this.likely = [];
    }
    if (scanner.captures.length < MAX_PHRASE_BYTES) scanner.captures = new Int32Array(MAX_PHRASE_BYTES);
    this.taken = 0;
    this.run = new Run(scanner, blanks, this.book as Phrasebook, this.spent);
    this.run.startsWhole = scanner.firstLine + scanner.breaks === this.exitLine;
    return this.run;
  }
}
