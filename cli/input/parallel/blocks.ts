// Reads blocks of an RDF document, on whichever thread is free.
import { N3Driver } from '../../../formats/rdf/n3.js';
import { StatementParser } from '../../../formats/rdf/statements.js';
import type { InputRejection, ReadOptions } from '../../../formats/reader.js';
import { Encoder } from '../../../runtime/rdf/encoder.js';
import type { GraphColumns } from '../../../runtime/rdf/graph.js';
import { Predicates } from '../../../runtime/rdf/predicates.js';
import type { Reach } from '../../../runtime/rdf/reach.js';
import { type BlockFile, Cuts } from './cuts.js';

const LEADING_DIRECTIVES = /^\ufeff?(?:[ \t]*(?:#.*|@?(?:prefix|base) [^<\n]*<[^>\n]*>[ \t.]*)?\r?\n)*/i;

/** All that a thread needs. */
export interface BlockJob extends BlockFile, Pick<ReadOptions, 'limits' | 'blankScope'> {
  readonly blocks: number;
  /** Shared memory: the number of blocks that threads have claimed. */
  readonly claimed: Int32Array;
  readonly reach: Reach;
}

interface Parsed {
  /** False if it has a syntax error, was cut within a statement, or changes what later blocks mean. */
  readonly standsAlone: boolean;
  readonly lines: number;
  readonly rejections: readonly InputRejection[];
  readonly anonymousCount: number;
  /** By a text's id, which of the block's anonymous nodes it names, or 0. */
  readonly anonymous: Int32Array;
}

/** Its lines and anonymous nodes are numbered from 1. */
export interface Block extends Parsed {
  readonly index: number;
  readonly graph: GraphColumns;
  readonly newProperties: readonly string[];
}

export class BlockReader {
  private readonly properties: string[] = [];
  private readonly encoder: Encoder;
  private readonly cuts: Cuts;

  constructor(private readonly job: BlockJob) {
    this.encoder = new Encoder(new Predicates(job.reach, (term) => this.properties.push(term)));
    this.cuts = new Cuts(job);
  }

  /** Claims the first block that no thread has, if any is left. */
  next(): Block | null {
    const { claimed, blocks, format } = this.job;
    const index = Atomics.add(claimed, 0, 1);
    if (index >= blocks) return null;
    this.encoder.clear();
    const parsed = format === 'turtle' || format === 'trig' ? this.parseTurtle(index) : this.parseLines(index);
    return { ...parsed, index, graph: this.encoder.graph.copyColumns(), newProperties: this.properties.splice(0) };
  }

  private parseLines(index: number): Parsed {
    const rejections: InputRejection[] = [];
    const parser = new StatementParser(
      { ...this.job, reject: (rejection) => rejections.push(rejection) },
      this.encoder,
    );
    for (const text of this.cuts.textOf(index)) parser.write(text);
    parser.end();
    return { standsAlone: true, lines: parser.lines, rejections, anonymousCount: 0, anonymous: new Int32Array() };
  }

  private parseTurtle(index: number): Parsed {
    const driver = new N3Driver(this.job.format === 'trig' ? 'TriG' : 'Turtle', this.encoder, this.job.blankScope);
    const directives = LEADING_DIRECTIVES.exec(this.cuts.head.toString())?.[0] ?? '';
    const directiveLines = directives.split('\n').length - 1;
    driver.start(index === 0 ? 0 : -directiveLines);
    if (index > 0) driver.write(directives);
    for (const text of this.cuts.textOf(index)) driver.write(text);
    driver.end();
    const { texts } = this.encoder.graph;
    const { blanks } = driver;
    const anonymous = new Int32Array(blanks.count === 0 ? 0 : texts.count);
    for (let id = 0; id < anonymous.length; id++) anonymous[id] = blanks.numberOf(texts.text(id));
    const standsAlone = driver.fault === null && driver.lastRedefinition <= (index === 0 ? directiveLines : 0);
    return { standsAlone, lines: driver.line - 1, rejections: [], anonymousCount: blanks.count, anonymous };
  }
}
