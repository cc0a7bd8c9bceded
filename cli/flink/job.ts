// What the command tells its workers, and what they tell it.
import type { Counts } from '../../cluster/counts.js';
import type { SliceSizes } from '../../cluster/slicer.js';
import type { InputRejection } from '../../formats/reader.js';
import type { Diagnostic } from '../../index.js';
import type { InputValues } from '../input/options.js';
import type { ProgramValues } from '../program.js';
import type { Piece } from './pieces.js';

export const JOB_FILE = 'job.json';
export const RULES_FILE = 'rules.cepra';

export type JobInput =
  | { readonly kind: 'documents'; readonly pieces: readonly Piece[]; readonly sizes: SliceSizes }
  | { readonly kind: 'folder'; readonly name: string; readonly path: string; readonly format?: string }
  | { readonly kind: 'connector'; readonly format: string };

export interface Job {
  readonly input: JobInput;
  /** In a bundle, the paths of knowledge and plugins are relative to it. */
  readonly values: ProgramValues & Omit<InputValues, 'format'> & { readonly drain: boolean };
  readonly shards: number;
}

/** A line of a file in `_rejected`. */
export interface KeptRejection extends InputRejection {
  readonly preamble?: string;
}

/** A line of a file in `_notes`. */
export interface Note {
  readonly warning?: Diagnostic;
  /** A lookup or function has failed. */
  readonly error?: string;
  /** One shard's, at the end of the input. */
  readonly totals?: { readonly events: number; readonly counts: Counts };
}
