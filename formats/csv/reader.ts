import { Fields, missingTime } from '../fields.js';
import { type LineSink, LineSplitter, tooLarge } from '../lines.js';
import {
  type CreateReader,
  DEFAULT_INPUT_LIMITS,
  type EventSink,
  Fault,
  InputError,
  type Reader,
  type ReadOptions,
  rejectionOf,
} from '../reader.js';
import { CsvEvents } from './events.js';
import { betterHeader, type Header, hasTime, headerOf } from './header.js';

/** Lines of titles and export details that may stand above the header. */
const MAX_TITLE_LINES = 30;
const BLANK_ROW = /^[\s,;|"]*$/;
const BAD_QUOTES = new Fault('malformed', 'a quote is not closed, or stands inside a quoted cell without its double');

/** A row with a line break in a quoted cell, so far. */
interface OpenRow {
  readonly lines: string[];
  readonly line: number;
  length: number;
}

export const createCsvReader: CreateReader = (options, sink) => new CsvReader(options, sink);

class CsvReader implements Reader, LineSink {
  readonly vocabulary: Reader['vocabulary'];
  private readonly fields: Fields;
  private readonly maxLength: number;
  private readonly splitter: LineSplitter;
  private events: CsvEvents | undefined;
  private readonly titles: { header: Header; line: number }[] = [];
  private open: OpenRow | undefined;

  constructor(
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    this.fields = new Fields(options);
    this.vocabulary = this.fields.vocabulary;
    this.maxLength = (options.limits ?? DEFAULT_INPUT_LIMITS).eventSize;
    this.splitter = new LineSplitter(this, this.maxLength, options.firstLine);
  }

  get preamble(): string | undefined {
    return this.events?.header.text;
  }

  get lines(): number | undefined {
    return this.open ? undefined : this.splitter.lines;
  }

  write(chunk: string): void {
    this.splitter.write(chunk);
  }

  end(): void {
    this.splitter.end();
    if (this.open) this.abandon(this.open);
    if (this.events === undefined && this.titles.length > 0) throw this.noHeader();
  }

  line(text: string, number: number): void {
    if (this.events === undefined) this.seekHeader(text, number);
    else if (this.open) this.continueRow(this.events, this.open, text);
    else this.startRow(this.events, text, number);
  }

  tooLong(start: string, number: number): void {
    if (this.open) this.abandon(this.open);
    this.reject(tooLarge(this.maxLength), start, number);
  }

  private seekHeader(text: string, line: number): void {
    if (BLANK_ROW.test(text)) return;
    const header = headerOf(text, this.options);
    if (hasTime(header)) this.events = new CsvEvents(header, this.fields, this.options);
    else if (this.titles.push({ header, line }) > MAX_TITLE_LINES) throw this.noHeader();
  }

  private noHeader(): InputError {
    const likeliest = this.titles.map(({ header }) => header).reduce(betterHeader);
    const line = this.titles.find(({ header }) => header === likeliest)?.line;
    return new InputError(missingTime('column', likeliest.names, this.options.time), this.options.file, line);
  }

  private startRow(events: CsvEvents, text: string, line: number): void {
    const cells = events.cellsOf(text);
    if (cells === 'open' && hasOddQuotes(text)) {
      this.open = { lines: [text], line, length: text.length };
      return;
    }
    const event = typeof cells === 'string' ? BAD_QUOTES : events.eventOf(cells, text, line);
    if (!(event instanceof Fault)) this.sink.event(event);
    // The header comes again where files were joined.
    else if (!BLANK_ROW.test(text) && text !== events.header.text) this.reject(event, text, line);
  }

  private continueRow(events: CsvEvents, open: OpenRow, next: string): void {
    open.lines.push(next);
    open.length += next.length + 1;
    const isTooLong = open.length > this.maxLength;
    if (!isTooLong && !hasOddQuotes(next)) return;
    const text = open.lines.join('\n');
    const cells = isTooLong ? 'broken' : events.cellsOf(text);
    const event = typeof cells === 'string' ? BAD_QUOTES : events.eventOf(cells, text, open.line);
    if (event instanceof Fault && event.cause === 'malformed') {
      this.abandon(open);
      return;
    }
    this.open = undefined;
    if (event instanceof Fault) this.reject(event, text, open.line);
    else this.sink.event(event);
  }

  /** The quote was a stray one. It costs its own line, and those after it are rows after all. */
  private abandon({ lines, line }: OpenRow): void {
    this.open = undefined;
    this.reject(BAD_QUOTES, lines[0], line);
    for (let index = 1; index < lines.length; index++) this.line(lines[index], line + index);
  }

  private reject(fault: Fault, text: string, line: number): void {
    this.sink.reject(rejectionOf({ file: this.options.file, line, text }, fault));
  }
}

function hasOddQuotes(text: string): boolean {
  return text.split('"').length % 2 === 0;
}
