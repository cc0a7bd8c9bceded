// Reads blocks of an RDF document, on whichever thread is free.
import type { EventBatch } from '../../../events/batch.js';
import { BatchReader } from '../../../formats/batch-reader.js';
import { pathsIn, type ReadingOptions, type RulesInUse } from '../../../formats/open.js';
import type { GraphColumns } from '../../../formats/rdf/events/graph.js';
import { loadRdfReader, type RdfReader } from '../../../formats/rdf/reader.js';
import type { RdfFormat } from '../../../formats/rdf/syntaxes.js';
import type { RowsPart } from '../../../formats/rdf/templates/document-rows.js';
import { InputError, type InputRejection, type Vocabulary } from '../../../formats/reader.js';
import { type PackedBatch, Packer, Unpacker } from '../../../stream/transfer.js';
import type { Step } from '../../../values/name.js';
import { NEWLINE } from '../split.js';
import type { Serve } from './protocol.js';

export interface RdfJob {
  readonly format: RdfFormat;
  readonly file: string;
  readonly blankScope: string | undefined;
  readonly options: ReadingOptions;
  readonly timePath: readonly Step[];
  /** Those in force before the blocks. */
  readonly directives: string;
}

export interface GraphJob extends RdfJob {
  readonly kind: 'graph';
  /** Whether templates may write rows. */
  readonly hasRows: boolean;
}

/** Its lines and anonymous nodes are numbered from 1. */
export interface GraphBlock<Batch = EventBatch> {
  readonly lines: number;
  readonly rejections: readonly InputRejection[];
  readonly rows: RowsPart<Batch>;
  /** The triples of all else. */
  readonly graph: GraphColumns;
  readonly anonymousCount: number;
  /** By a text's id in the graph, which of the block's anonymous nodes it names, or 0. */
  readonly anonymous: Int32Array;
  /** Those that are new to the reader. */
  readonly names: Readonly<Record<keyof Vocabulary, readonly string[]>>;
}

export class GraphBlockReader {
  private reader: BatchReader | undefined;
  private readonly rejections: InputRejection[] = [];
  private namesGiven = { types: 0, properties: 0 };

  constructor(
    private readonly job: GraphJob,
    private readonly rules: RulesInUse,
  ) {}

  /** Null if the block has a fault that stops the reading, was cut within a statement, or changes what later ones mean. */
  async read(bytes: Uint8Array): Promise<GraphBlock | null> {
    const batchReader = this.reader ?? (await this.newReader());
    const reader = batchReader.reader as RdfReader;
    const { finder, resumable } = reader;
    const { driver } = resumable;
    const { blanks, redefinitions } = driver;
    finder.clear();
    resumable.skipTo(1);
    blanks.count = 0;
    this.reader = undefined;
    try {
      await batchReader.write(bytes);
      if (bytes[bytes.length - 1] !== NEWLINE) await batchReader.write(Uint8Array.of(NEWLINE));
    } catch (error) {
      if (error instanceof InputError) return null;
      throw error;
    }
    const line = resumable.nextLine();
    if (line === undefined || driver.redefinitions > redefinitions) return null;
    // A prefix that this block has added may mean something else by the time of the reader's next block.
    if (driver.directives === this.job.directives) this.reader = batchReader;
    const { texts } = finder.graph;
    const anonymous = new Int32Array(blanks.count === 0 ? 0 : texts.count);
    for (let id = 0; id < anonymous.length; id++) {
      if (texts.mayBeBlank(id)) anonymous[id] = blanks.numberOf(texts.text(id));
    }
    return {
      lines: line - 1,
      rejections: this.rejections.splice(0),
      rows: reader.takeRows(),
      graph: finder.graph.copyColumns(),
      anonymousCount: blanks.count,
      anonymous,
      names: { types: this.newNames(reader, 'types'), properties: this.newNames(reader, 'properties') },
    };
  }

  private async newReader(): Promise<BatchReader> {
    const reject = (rejection: InputRejection): void => void this.rejections.push(rejection);
    const reader = await blockReaderFor(this.job, this.rules, { stream: false, mayRestart: this.job.hasRows }, reject);
    this.namesGiven = { types: 0, properties: 0 };
    return reader;
  }

  private newNames({ vocabulary }: RdfReader, kind: keyof Vocabulary): string[] {
    const [names, given] = [vocabulary[kind], this.namesGiven[kind]];
    this.namesGiven[kind] = names.size;
    return names.size === given ? [] : [...names].slice(given);
  }
}

/** One that has read the directives. */
export async function blockReaderFor(
  { format, file, blankScope, options, timePath, directives }: RdfJob,
  rules: RulesInUse,
  { stream, mayRestart }: { readonly stream: boolean; readonly mayRestart?: boolean },
  reject: (rejection: InputRejection) => void,
): Promise<BatchReader> {
  const reader = new BatchReader(
    await loadRdfReader(format, timePath),
    { ...options, ...rules, file, blankScope, stream },
    { pathsOf: pathsIn(rules), keepsOriginals: false, mayRestart, reject },
  );
  await reader.write(new TextEncoder().encode(`\n${directives}`));
  return reader;
}

export async function loadGraphReader(format: RdfFormat): Promise<void> {
  await loadRdfReader(format, []);
}

export function serveGraph(job: GraphJob, rules: RulesInUse): Serve {
  const reader = new GraphBlockReader(job, rules);
  const packer = new Packer();
  return async (bytes: Uint8Array) => {
    const block = await reader.read(bytes);
    if (block === null) return [null, []];
    const batches = block.rows.batches.map((batch) => packer.pack(batch));
    // Handing memory over would cost more than the copy: the first time, V8 drops all code that uses typed arrays.
    return [{ ...block, rows: { ...block.rows, batches } } satisfies GraphBlock<PackedBatch>, []];
  };
}

/** For the answers of one thread. */
export function graphReceiver(): (packed: GraphBlock<PackedBatch> | null) => GraphBlock | null {
  const unpacker = new Unpacker();
  return (block) =>
    block && { ...block, rows: { ...block.rows, batches: block.rows.batches.map((batch) => unpacker.unpack(batch)) } };
}
