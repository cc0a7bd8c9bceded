// The one way to open an input. Every host gives its text and its options here, and gets batches.
import { hasType } from '../compiler/analysis/needs.js';
import type { ProgramPlan } from '../compiler/plan.js';
import type { EventBatch } from '../events/batch.js';
import type { Dictionary } from '../events/dictionary.js';
import type { PathsOf } from '../events/schemas.js';
import { BatchReader, type Position } from './batch-reader.js';
import { loadDatePatterns } from './dates/pattern.js';
import { decoded } from './decode.js';
import type { InputRejection, Reader, ReadOptions } from './reader.js';
import type { InputFormat } from './table.js';

/** What readers need to know of the rules. */
export type RulesInUse = Pick<ReadOptions, 'needs' | 'prefixes' | 'knowledge'> & Pick<ProgramPlan, 'inputs'>;

/** How text becomes events: the options that users give. */
export type ReadingOptions = Omit<ReadOptions, keyof RulesInUse | keyof Input | 'file' | 'reread'>;

export interface Input extends Pick<ReadOptions, 'stream' | 'isBatch' | 'firstLine' | 'blankScope' | 'readRelative'> {
  /** For messages, and for the ids of events that have none. */
  readonly name: string;
  readonly format: Pick<InputFormat, 'load'>;
  /** Gives the text from its start, as strings or as UTF-8. A chunk may end anywhere. */
  chunks(): Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;
  /** For a later piece of an input: the input's first lines, and where `chunks` starts. */
  readonly resume?: { readonly lead: string; readonly position: Position };
  /**
   * Whether rejections are kept, and so need their whole text. If true, `chunks` of an RDF document may be called
   * again. If false, a late event's text is left out.
   */
  readonly keepsRejections?: boolean;
  /** Whether `chunks` may be called again in any case. An RDF document is then read faster. */
  readonly isRepeatable?: boolean;
  /** That of earlier inputs, whose keys are likely to come again. */
  readonly dictionary?: Dictionary;
}

export interface Reading extends Pick<Reader, 'vocabulary' | 'preamble'> {
  /** What the values so far have shown of how the input is written. */
  readonly conventions: Position['conventions'];
  /** The events in the order of the text. To be called once. Those before a fault still come, and then it is thrown. */
  batches(): AsyncGenerator<EventBatch>;
}

export function pathsIn({ needs, knowledge }: RulesInUse): PathsOf {
  return (types) => {
    const classes = knowledge?.classesOf(types, []) ?? types;
    return hasType({ any: needs.anyType, names: needs.types }, classes, false) ? needs.pathsFor(classes) : null;
  };
}

/** For a host that hands over the chunks itself. */
export async function openReader(
  input: Input,
  rules: RulesInUse,
  options: ReadingOptions,
  reject: (rejection: InputRejection) => void,
): Promise<BatchReader> {
  const {
    name: file,
    format,
    chunks,
    keepsRejections,
    isRepeatable = keepsRejections,
    resume,
    dictionary,
    ...place
  } = input;
  if (options.timeFormat !== undefined) await loadDatePatterns();
  const reread = keepsRejections ? () => decoded(input.chunks(), file) : undefined;
  // Only a stream's events, and those of one batch among many, can turn out to be late.
  const keepsOriginals = (input.stream || input.isBatch === true) && keepsRejections !== false;
  // For each of a service's messages, a spread that adds keys would cost V8 a new hidden class.
  const reader = new BatchReader(await format.load(), Object.assign({}, options, rules, place, { file, reread }), {
    pathsOf: pathsIn(rules),
    dictionary,
    keepsOriginals,
    mayRestart: isRepeatable,
    again: isRepeatable ? () => input.chunks() : undefined,
    reject,
  });
  if (resume !== undefined) {
    await reader.prime(resume.lead);
    reader.moveTo(resume.position);
  }
  return reader;
}

export async function openInput(
  input: Input,
  rules: RulesInUse,
  options: ReadingOptions,
  reject: (rejection: InputRejection) => void,
): Promise<Reading> {
  const reader = await openReader(input, rules, options, reject);
  return {
    vocabulary: reader.reader.vocabulary,
    get preamble(): string | undefined {
      return reader.reader.preamble;
    },
    get conventions(): Position['conventions'] {
      return reader.reader.conventions ?? [];
    },
    async *batches(): AsyncGenerator<EventBatch> {
      try {
        for await (const chunk of input.chunks()) {
          await reader.write(chunk);
          yield* reader.take(!input.stream);
        }
        await reader.end();
      } catch (error) {
        yield* reader.take();
        throw error;
      }
      yield* reader.take();
    },
  };
}
