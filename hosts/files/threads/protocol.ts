// What the pool and its threads say to each other. All of it is plain data.
import type { GraphJob } from './graph-blocks.js';
import type { MessageJob } from './messages.js';
import type { PlainRules } from './plain-rules.js';
import type { RecordJob } from './record-blocks.js';
import type { StreakJob } from './streak-blocks.js';

/** How to read the blocks of one input. */
export type Job = RecordJob | GraphJob | StreakJob | MessageJob;

export interface Request {
  /** The job's. */
  readonly id: number;
  /** With a thread's first task of the job. `rules` are left out if it was sent the same ones last. */
  readonly opening?: { readonly job: Job; readonly rules?: PlainRules };
  /** Without one, the job is over, and there is no reply. */
  readonly task?: unknown;
}

/** A thread's first one only says that it has started. */
export type Reply = { readonly packed: unknown } | { readonly error: Error };

/** Reads one task's block, and gives the result with the memory that can be handed over. */
export type Serve = (task: never) => Promise<[packed: unknown, buffers: ArrayBuffer[]]>;
