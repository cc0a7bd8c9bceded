import type { Step } from '../../values/name.js';
import { tooLarge } from '../lines.js';
import {
  type CreateReader,
  DEFAULT_INPUT_LIMITS,
  type EventSink,
  InputError,
  type InputRejection,
  MAX_VOCABULARY,
  type Reader,
  type ReadOptions,
} from '../reader.js';
import type { RowTarget } from '../templates/learner.js';
import { TimeReader } from '../time.js';
import { Declarations, TIMESTAMP_PATH, watchingDeclarations } from './declared-time.js';
import { Delivery } from './delivery.js';
import { isAnonymous } from './events/blanks.js';
import type { Replay } from './events/document.js';
import { EventFinder } from './events/finder.js';
import { MessageStream } from './events/message-stream.js';
import { TripleStream } from './events/stream.js';
import { isBlank, type TripleSink } from './events/triple.js';
import type { CreateParser, Resumable, TripleParser } from './parser.js';
import { RDF_SYNTAXES, type RdfFormat, type RdfSyntax } from './syntaxes.js';
import { DocumentRows, HeldRows, type RowsPart } from './templates/document-rows.js';
import { type RunSink, StatementLearner } from './templates/learner.js';
import type { Run } from './templates/run.js';
import { StreamRows } from './templates/stream-rows.js';

const GIVE_TIME = 'name the time with --time';

/** The rules' grammar takes long to load, so threads are given the path of the `time` option. */
export async function loadRdfReader(format: RdfFormat, timePath?: readonly Step[]): Promise<CreateReader> {
  const syntax: RdfSyntax = RDF_SYNTAXES[format];
  const createParser = await syntax.load();
  const pathOf = timePath ? () => timePath : (await import('./events/time-path.js')).parseTimePath;
  return (options, sink) => new RdfReader(syntax, createParser, pathOf, options, sink);
}

export class RdfReader implements Reader {
  readonly vocabulary = { types: new Set<string>(), properties: new Set<string>() };
  readonly finder: EventFinder;
  readonly learner: StatementLearner | undefined;
  /** A document's rows that templates have written. Undefined once they have turned out to depend on other triples. */
  held: HeldRows | undefined;
  /** Hands over a document's events. */
  delivery: Delivery;
  /** A stream's, once a template has matched. */
  streamRows: StreamRows | undefined;
  private times: TimeReader;
  private rows: DocumentRows | undefined;
  private target: RowTarget | undefined;
  private readonly stream: TripleStream | MessageStream | null = null;
  /** Where the parser and the templates put triples. */
  private readonly triples: TripleSink;
  private parser: TripleParser;
  private hasParsed = false;
  /** Once a restart at the end has been asked for, the bad line that may be last has been rejected. */
  private isMuted = false;

  constructor(
    private readonly syntax: RdfSyntax,
    private readonly createParser: CreateParser,
    private readonly pathOf: (time: string | undefined, prefixes: ReadOptions['prefixes']) => readonly Step[],
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    const { writeTriple, hasMessages } = syntax;
    const times = new TimeReader(options);
    this.times = times;
    this.finder = new EventFinder({
      ...options,
      timePath: pathOf(options.time, options.prefixes),
      writeTriple,
      hasMessages,
      readOtherTime: (value, line) => this.times.read(value, line),
      readIsoTime: times.isPlain ? undefined : (text) => times.ofIso(text),
      onType: (term) => note(this.vocabulary.types, term),
      onProperty: (term) => note(this.vocabulary.properties, term),
    });
    if (!options.stream) this.held = new HeldRows(this.finder);
    else if (hasMessages) this.stream = new MessageStream(this.finder, sink);
    else {
      const size = (options.limits ?? DEFAULT_INPUT_LIMITS).eventSize;
      const exceeded = (line: number): never => {
        throw new InputError(`the event or graph here does not end: ${tooLarge(size).message}`, options.file, line);
      };
      this.stream = new TripleStream(this.finder, sink, { size, exceeded }, { isAnonymous });
    }
    this.triples = this.newTripleSink();
    this.parser = this.newParser();
    // Templates take all times as ISO 8601 in UTC.
    this.learner =
      (times.isPlain ? this.parser.resumable : undefined) &&
      new StatementLearner(
        () => this.resumable,
        (target) => this.runSinkFor(target),
        (isEnd) => this.restartsIfTangled(isEnd),
      );
    this.delivery = this.newDelivery();
  }

  /** Whether a document may name the property of its times itself, and is then read again at its end. */
  get mayDeclareTime(): boolean {
    const { again, time } = this.options;
    return again !== undefined && time === undefined && this.vocabulary.properties.has(TIMESTAMP_PATH);
  }

  /** Only for the syntaxes that n3 reads. */
  get resumable(): Resumable {
    return this.parser.resumable as Resumable;
  }

  write(chunk: string): void | Promise<void> {
    return this.parser.write(chunk);
  }

  async end(): Promise<void> {
    if (!this.hasParsed) await this.parser.end();
    this.hasParsed = true;
    if (this.options.stream) return this.stream?.end();
    const { again } = this.options;
    if (again && this.mayDeclareTime) {
      const path = await this.declaredTime(again());
      if (path !== undefined) return this.readAgain(again(), path);
    }
    await this.delivery.finish();
  }

  pause(isLive: (time: number) => boolean): void {
    const { resumable } = this.parser;
    if (resumable === undefined || resumable.nextLine() !== undefined) this.stream?.pause(isLive);
  }

  /** The rows that templates have written since the last call. */
  takeRows(onlyFull = false): RowsPart {
    return this.rows?.take(onlyFull) ?? { batches: [], nodes: new Int32Array() };
  }

  /** Drops all that it has of a document, which is then read again from its start. */
  restart(withRows: boolean): void {
    this.finder.clear();
    this.held = withRows ? new HeldRows(this.finder) : undefined;
    this.rows = undefined;
    this.parser = this.newParser();
    this.hasParsed = false;
    this.takeBack();
  }

  /** Lets a document's events be given again from the first. False if that takes a restart. */
  takeBack(): boolean {
    this.finder.forgetVerdicts();
    this.times = new TimeReader(this.options);
    this.delivery = this.newDelivery();
    return this.held?.putBack() ?? true;
  }

  private newDelivery(): Delivery {
    return new Delivery(this.finder, this.held, this.sink, () => this.target, this.createReplay());
  }

  private newParser(): TripleParser {
    const reject = (rejection: InputRejection): void => {
      if (!this.isMuted) this.sink.reject(rejection);
    };
    return this.createParser({ ...this.options, reject }, this.triples);
  }

  private newTripleSink(): TripleSink {
    const { options, finder } = this;
    const sink = this.stream ?? finder.encoder;
    if (options.time !== undefined || (options.again && !options.stream)) return sink;
    return watchingDeclarations(sink, ({ object, line }) => {
      if (isBlank(object))
        throw new InputError(`a stream's ldes:timestampPath must be one property; ${GIVE_TIME}`, options.file, line);
      finder.predicates.chooseTime(object);
    });
  }

  private async declaredTime(chunks: AsyncIterable<string>): Promise<string | undefined> {
    const declarations = new Declarations();
    const parser = this.createParser({ ...this.options, reject: () => {} }, declarations);
    for await (const chunk of chunks) await parser.write(chunk);
    await parser.end();
    const [path, other] = declarations.paths;
    if (path !== null && other === undefined) return path;
    throw new InputError(
      `ldes:timestampPath must be one property or one sequence of them; ${GIVE_TIME}`,
      this.options.file,
    );
  }

  private async readAgain(chunks: AsyncIterable<string>, time: string): Promise<void> {
    this.restart(false);
    const reader = new RdfReader(this.syntax, this.createParser, this.pathOf, { ...this.options, time }, this.sink);
    reader.isMuted = true;
    for await (const chunk of chunks) await reader.write(chunk);
    await reader.end();
    for (const type of reader.vocabulary.types) note(this.vocabulary.types, type);
  }

  private runSinkFor(target: RowTarget): RunSink {
    const { finder, stream } = this;
    this.target = target;
    // Rows are not measured against a limit that is lower than the usual one.
    const hasUsualLimit = (this.options.limits ?? DEFAULT_INPUT_LIMITS).eventSize >= DEFAULT_INPUT_LIMITS.eventSize;
    if (stream instanceof TripleStream) {
      const add = (run: Run): void => {
        if (hasUsualLimit) this.streamRows ??= new StreamRows(finder, stream, this.triples, target);
        if (this.streamRows) this.streamRows.add(run);
        else run.replay(0, run.length, this.triples);
      };
      return { add, streaks: () => this.streamRows?.streaks };
    }
    const add = (run: Run): void => {
      if (this.held && target.addBatch)
        this.rows ??= new DocumentRows(finder, target.pathsOf, target.builder.dictionary);
      if (this.rows) this.rows.add(run);
      else run.replay(0, run.length, this.triples);
    };
    return { add, streaks: () => (hasUsualLimit ? this.rows?.streaks : undefined) };
  }

  private restartsIfTangled(isEnd: boolean): boolean {
    const { held } = this;
    if (held === undefined) return false;
    if (isEnd && !this.hasParsed) {
      // The parsers of these syntaxes need no waiting.
      void this.parser.end();
      this.hasParsed = true;
    }
    held.add(this.takeRows(!isEnd));
    if (!held.isTangled(isEnd)) return false;
    this.isMuted = isEnd;
    this.restart(false);
    return true;
  }

  private createReplay(): Replay | undefined {
    const { reread } = this.options;
    if (reread === undefined) return undefined;
    return async (sink) => {
      // Bad lines were rejected in the first reading.
      const parser = this.createParser({ ...this.options, reject: () => {} }, sink);
      for await (const chunk of reread()) await parser.write(chunk);
      await parser.end();
    };
  }
}

function note(names: Set<string>, name: string): void {
  if (names.size < MAX_VOCABULARY) names.add(name);
}
