// Reads one block of an N-Triples or N-Quads file, on whichever thread is free.
import { readSync } from 'node:fs';
import { StatementParser } from '../../formats/rdf/statements.js';
import type { InputRejection, ReadOptions } from '../../formats/reader.js';
import { Encoder } from '../../runtime/rdf/encoder.js';
import type { GraphColumns } from '../../runtime/rdf/graph.js';
import { Predicates } from '../../runtime/rdf/predicates.js';
import type { Reach } from '../../runtime/rdf/reach.js';
import { decoderFor } from './text.js';

export const BLOCK_BYTES = 2 ** 21;
const PIECE_BYTES = 2 ** 16;
const NEWLINE = 0x0a;

/** All that a thread needs. */
export interface BlockJob extends Pick<ReadOptions, 'file' | 'limits' | 'blankScope'> {
  readonly descriptor: number;
  readonly blocks: number;
  /** Shared memory: the number of blocks that threads have claimed. */
  readonly claimed: Int32Array;
  readonly reach: Reach;
}

/** What the lines that start in a block hold. Their numbers count from the block's first. */
export interface Block {
  readonly index: number;
  readonly lines: number;
  readonly graph: GraphColumns;
  readonly rejections: readonly InputRejection[];
  readonly newProperties: readonly string[];
}

export class BlockReader {
  private readonly properties: string[] = [];
  private readonly predicates: Predicates;
  private readonly buffer = Buffer.allocUnsafe(PIECE_BYTES);

  constructor(private readonly job: BlockJob) {
    this.predicates = new Predicates(job.reach, (term) => this.properties.push(term));
  }

  /** Claims the first block that no thread has, if any is left. */
  next(): Block | null {
    const { job } = this;
    const index = Atomics.add(job.claimed, 0, 1);
    if (index >= job.blocks) return null;
    const rejections: InputRejection[] = [];
    const encoder = new Encoder(this.predicates);
    const parser = new StatementParser({ ...job, reject: (rejection) => rejections.push(rejection) }, encoder);
    for (const text of this.textOf(index)) parser.write(text);
    parser.end();
    const newProperties = this.properties.splice(0);
    return { index, lines: parser.lines, graph: encoder.graph.columns, rejections, newProperties };
  }

  /** In pieces that end with a line where they can, which spares the decoder and the parser their slow paths. */
  private *textOf(index: number): Generator<string> {
    const decode = decoderFor(this.job.file);
    const limit = (index + 1) * BLOCK_BYTES;
    let position = index === 0 ? 0 : this.lineStartFrom(index * BLOCK_BYTES, limit);
    for (let inLine = false; position < limit || inLine; ) {
      const bytes = this.read(position);
      if (bytes.length === 0) break;
      const lastLineEnd = bytes.indexOf(NEWLINE, Math.max(0, limit - 1 - position));
      const end = (lastLineEnd >= 0 ? lastLineEnd : bytes.lastIndexOf(NEWLINE)) + 1;
      inLine = end === 0;
      yield decode(inLine ? bytes : bytes.subarray(0, end), inLine);
      position += inLine ? bytes.length : end;
    }
    yield decode(new Uint8Array(), false);
  }

  /** At least `limit` if no line starts before it. */
  private lineStartFrom(from: number, limit: number): number {
    for (let position = from - 1; position < limit; position += PIECE_BYTES) {
      const newline = this.read(position).indexOf(NEWLINE);
      if (newline >= 0) return position + newline + 1;
    }
    return limit;
  }

  private read(position: number): Buffer {
    return this.buffer.subarray(0, readSync(this.job.descriptor, this.buffer, 0, PIECE_BYTES, position));
  }
}
