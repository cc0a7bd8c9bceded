import { setImmediate, setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { ReaderPool } from './pool.js';

/** By then, a stream with a backlog has started a thread. */
const FIRST_BLOCK_MS = 50;

/**
 * Node 20 optimises a function before it has taken its rarer paths, and so several times over, on the cores that the
 * readers need. Waiting longer saves a tenth of a large run. Later versions count in another way, and lack the flag.
 */
export async function delayOptimiser(pool: ReaderPool, hasStreams = false): Promise<void> {
  // Once a flag has changed, V8 ignores all stored bytecode. So the readers load first, on every thread.
  await (hasStreams && pool.size === 0 ? setTimeout(FIRST_BLOCK_MS, undefined, { ref: false }) : setImmediate());
  await pool.started();
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=300000');
}
