// JSON-LD, in which each line, or each element of a top-level array, is a message. An array's elements share their
// labelled blank nodes.
import jsonld from 'jsonld';
import { isInteger, parse } from 'lossless-json';
import { ElementSplitter } from '../json/elements.js';
import { LineSplitter, tooLarge } from '../lines.js';
import { DEFAULT_INPUT_LIMITS, Fault, InputError, rejectionOf } from '../reader.js';
import { BlankNames } from './events/blanks.js';
import type { Triple, TripleSink } from './events/triple.js';
import { type Expanded, ExpandedWalker } from './expanded.js';
import { LocalContexts } from './local-contexts.js';
import type { CreateParser, ParseOptions, TripleParser } from './parser.js';

/** A document may be one object with all its events in `@graph`, so the limit on an event's size is too tight. */
const MAX_DOCUMENT_OBJECT = 2 ** 27;
const NO_TRIPLES = new Fault('malformed', 'it holds no triples; its @context must map its keys to IRIs');

export const createJsonLdParser: CreateParser = (options, sink) => {
  const { eventSize } = options.limits ?? DEFAULT_INPUT_LIMITS;
  const messages = new Messages(options, sink, true);
  const maxLength = options.stream ? eventSize : Math.max(eventSize, MAX_DOCUMENT_OBJECT);
  const add = (text: string, line: number): void => messages.add(text, line, splitter.array);
  const splitter: ElementSplitter = new ElementSplitter(add, options.file, maxLength);
  return messages.fedBy(splitter);
};

export const createJsonLdLinesParser: CreateParser = (options, sink) => {
  const { eventSize } = options.limits ?? DEFAULT_INPUT_LIMITS;
  const messages = new Messages(options, sink, false);
  const line = (text: string, number: number): void => {
    if (text.trim() !== '') messages.add(text, number);
  };
  const tooLong = (text: string, number: number): void => messages.reject(tooLarge(eventSize), text, number);
  return messages.fedBy(new LineSplitter({ line, tooLong }, eventSize, options.firstLine));
};

class Messages {
  private readonly waiting: { text: string; line: number; array: number }[] = [];
  private readonly blanks: BlankNames;
  private readonly contexts: LocalContexts;

  constructor(
    private readonly options: ParseOptions,
    private readonly sink: TripleSink,
    private readonly stopsAtSyntaxError: boolean,
  ) {
    this.blanks = new BlankNames(options.blankScope);
    this.contexts = new LocalContexts(options.readRelative);
  }

  add(text: string, line: number, array = 0): void {
    this.waiting.push({ text, line, array });
  }

  reject(fault: Fault, text: string, line: number): void {
    this.options.reject(rejectionOf({ file: this.options.file, line, text }, fault));
  }

  fedBy(splitter: ElementSplitter | LineSplitter): TripleParser {
    const run = async (split: () => void): Promise<void> => {
      try {
        split();
      } finally {
        for (const { text, line, array } of this.waiting.splice(0)) await this.read(text, line, array);
      }
    };
    return { write: (chunk) => run(() => splitter.write(chunk)), end: () => run(() => splitter.end()) };
  }

  private async read(text: string, line: number, array: number): Promise<void> {
    const triples = await this.triplesOf(text, line, array).catch((error: Error) => this.faultOf(error, text, line));
    if (triples instanceof Fault) this.reject(triples, text, line);
    else if (triples.length > 0) {
      for (const triple of triples) this.sink.add(triple);
      this.sink.endMessage?.(text);
    }
  }

  private async triplesOf(text: string, line: number, array: number): Promise<Triple[] | Fault> {
    const document = parse(text, null, {
      parseNumber,
      onDuplicateKey: ({ oldValue, newValue }) => [oldValue, newValue].flat(),
    });
    // The library would take a string for an address to load.
    if (typeof document !== 'object' || document === null) return NO_TRIPLES;
    if ('@context' in document) document['@context'] = this.contexts.ownReferences(document['@context']);
    const documentLoader = (reference: string): Promise<never> => this.contexts.load(reference) as Promise<never>;
    const walker = new ExpandedWalker(this.blanks, line, array);
    for (const node of await jsonld.expand(document, { documentLoader })) walker.addNode(node as Expanded, '');
    if (walker.triples.length > 0) return walker.triples;
    // Writers list nodes of which they say nothing, as `{"@id": …}`. That is no fault, unless expansion dropped a key.
    const nodes = await jsonld.expand(document, { documentLoader, keepFreeFloatingNodes: true });
    return countValues(nodes) >= countValues(document) ? [] : NO_TRIPLES;
  }

  private faultOf(error: Error, text: string, line: number): Fault {
    const { file } = this.options;
    if (this.contexts.failure !== null) throw new InputError(this.contexts.failure, file, line);
    if (error instanceof RangeError) return new Fault('too-deep', 'it is nested too deeply');
    const [reason, position = 0] = error.message.split(/ at position (?=\d+$)/);
    const message = error instanceof SyntaxError ? `invalid JSON: ${reason}` : reason;
    if (!this.stopsAtSyntaxError) return new Fault('malformed', message);
    throw new InputError(message, file, line + text.slice(0, Number(position)).split('\n').length - 1);
  }
}

/** The strings, numbers and booleans outside contexts. */
function countValues(json: unknown): number {
  if (typeof json !== 'object' || json === null) return json === null ? 0 : 1;
  return Object.entries(json).reduce((sum, [key, value]) => sum + (key === '@context' ? 0 : countValues(value)), 0);
}

/** An integer that a double would round keeps its identity as text, which compares equal to it. */
function parseNumber(digits: string): number | string {
  const number = Number(digits);
  return isInteger(digits) && !Number.isSafeInteger(number) ? digits : number;
}
