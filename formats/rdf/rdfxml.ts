import type { NamedNode, Quad } from '@rdfjs/types';
import { SaxesParser, type SaxesTagNS } from '@rubensworks/saxes';
import { DataFactory } from 'rdf-data-factory';
import { type IActiveTag, RdfXmlParser } from 'rdfxml-streaming-parser';
import { InputError } from '../reader.js';
import { Entities } from './entities.js';
import { BlankNames } from './events/blanks.js';
import { RDF, type TripleSink, tripleOfQuad } from './events/triple.js';
import type { CreateParser, ParseOptions } from './parser.js';

/** RDF/XML needs a base. IRIs that are relative to this one are handed on as relative, as in Turtle. */
const NO_BASE = 'urn:cepra:base/';
const ADDRESS = /^[a-z]+:\/\//;
const POSITION = /^\d+:\d+: /;
const RDF_ROOT: SaxesTagNS = {
  name: 'rdf:RDF',
  prefix: 'rdf',
  local: 'RDF',
  uri: RDF,
  attributes: {},
  ns: {},
  isSelfClosing: false,
};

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

/**
 * Feeds the library's handlers from an XML parser of its own, since the library's is private: it gives no lines, and
 * does not notice a document that was cut off. Each quad is handed on at once, while its line is known.
 */
class DirectParser extends RdfXmlParser {
  readonly xml = new SaxesParser({ xmlns: true });
  readonly entities = new Entities();
  private hasRoot = false;
  /** A comment or a CDATA section cuts a text into pieces, of which the library would keep only the last. */
  private text = '';

  constructor(
    { blankScope, stream }: ParseOptions,
    private readonly sink: TripleSink,
  ) {
    super({
      dataFactory: new Terms(new BlankNames(blankScope)),
      baseIRI: NO_BASE,
      validateUri: false,
      // To find a duplicate, the library would remember every `rdf:ID` of the stream.
      allowDuplicateRdfIds: stream,
    });
    const { xml } = this;
    const addText = (text: string): void => {
      this.text += text;
    };
    xml.on('doctype', (doctype) => this.entities.declare(doctype, xml.ENTITIES));
    xml.on('text', addText);
    xml.on('cdata', addText);
    xml.on('opentag', (tag) => this.openTag(tag));
    xml.on('closetag', () => this.closeTag());
  }

  override push(quad: Quad): boolean {
    this.sink.add(tripleOfQuad(quad, this.xml.line, (name) => name));
    return true;
  }

  /** The library takes each IRI apart, to look for segments such as `..`. */
  override valueToUri(value: string, tag: IActiveTag): NamedNode {
    return ADDRESS.test(value) && !value.includes('/.') ? this.uriToNamedNode(value) : super.valueToUri(value, tag);
  }

  private openTag(tag: SaxesTagNS): void {
    this.flushText();
    // A single node may stand without `rdf:RDF`, but the library would ignore its attributes.
    if (!this.hasRoot && (tag.uri !== RDF || tag.local !== 'RDF')) this.onTag(RDF_ROOT);
    this.hasRoot = true;
    this.onTag(tag);
  }

  private closeTag(): void {
    this.flushText();
    this.onCloseTag();
  }

  private flushText(): void {
    if (this.text !== '') this.onText(this.text);
    this.text = '';
  }
}

export const createRdfXmlParser: CreateParser = (options, sink) => {
  const { xml, entities } = new DirectParser(options, sink);
  const located = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(`syntax error: ${(error as Error).message.replace(POSITION, '')}`, options.file, xml.line);
    }
  };
  return {
    write(chunk) {
      entities.noteRead(chunk.length);
      located(() => xml.write(chunk));
    },
    end: () => located(() => xml.close()),
  };
};
