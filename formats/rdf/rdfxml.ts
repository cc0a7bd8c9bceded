import type * as RDF from '@rdfjs/types';
import { DataFactory } from 'rdf-data-factory';
import { RdfXmlParser } from 'rdfxml-streaming-parser';
import { BlankNames } from '../../runtime/rdf/blanks.js';
import { type TripleSink, tripleOfQuad } from '../../runtime/rdf/triple.js';
import { InputError } from '../reader.js';
import type { CreateParser, ParseOptions } from './parser.js';

/** RDF/XML needs a base. IRIs that are relative to this one are handed on as relative, as in Turtle. */
const NO_BASE = 'urn:cepra:base/';
const POSITION = /^(?:Line \d+ column \d+|\d+:\d+): /;

/** The library keeps these to itself, and neither reports lines nor notices a document that was cut off. */
interface Internals {
  readonly saxParser: { readonly line: number; write(chunk: string): void; close(): void };
  readonly activeTagStack: readonly { readonly text?: string }[];
}

class Terms extends DataFactory {
  constructor(private readonly blanks: BlankNames) {
    super();
  }

  override namedNode<Iri extends string>(iri: Iri): ReturnType<typeof DataFactory.prototype.namedNode<Iri>> {
    return super.namedNode(iri.startsWith(NO_BASE) ? (iri.slice(NO_BASE.length) as Iri) : iri);
  }

  override blankNode(label?: string): ReturnType<DataFactory['blankNode']> {
    return super.blankNode(label === undefined ? this.blanks.anonymous() : this.blanks.labelled(label));
  }
}

/** Hands each quad on at once, while its line is known, instead of queueing it. */
class DirectParser extends RdfXmlParser {
  readonly xml = (this as unknown as Internals).saxParser;

  constructor(
    { blankScope }: ParseOptions,
    private readonly sink: TripleSink,
  ) {
    super({
      dataFactory: new Terms(new BlankNames(blankScope)),
      baseIRI: NO_BASE,
      trackPosition: true,
      validateUri: false,
    });
    this.on('error', (error) => {
      throw error;
    });
  }

  /** A comment or a CDATA section cuts a text into pieces, of which the library would keep only the last. */
  protected override onText(text: string): void {
    super.onText(((this as unknown as Internals).activeTagStack.at(-1)?.text ?? '') + text);
  }

  override push(quad: RDF.Quad): boolean {
    this.sink.add(tripleOfQuad(quad, this.xml.line, (name) => name));
    return true;
  }
}

export const createRdfXmlParser: CreateParser = (options, sink) => {
  const { xml } = new DirectParser(options, sink);
  const located = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (error instanceof InputError) throw error;
      const { line } = xml;
      const reason = `syntax error: ${(error as Error).message.replace(POSITION, '')}`;
      throw new InputError(reason, options.file, line);
    }
  };
  return { write: (chunk) => located(() => xml.write(chunk)), end: () => located(() => xml.close()) };
};
