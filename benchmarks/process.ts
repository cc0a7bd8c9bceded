import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import type { Figures } from './experiment.js';

const TIMEOUT_SECONDS = 120;

export interface Finished {
  readonly seconds: number;
  /** By file descriptor, for those that are pipes. */
  readonly output: readonly (string | null)[];
}

/** Throws, with the start of what the process complained of, unless it succeeds in time. */
export function runProcess(command: string, args: readonly string[], options: SpawnSyncOptions = {}): Finished {
  const began = performance.now();
  const { error, status, signal, stderr, output } = spawnSync(command, args, {
    timeout: TIMEOUT_SECONDS * 1000,
    killSignal: 'SIGKILL',
    ...options,
    encoding: 'utf8',
  });
  const seconds = (performance.now() - began) / 1000;
  if (error) throw seconds < TIMEOUT_SECONDS ? error : new Error(`took over ${TIMEOUT_SECONDS} s`);
  if (status !== 0)
    throw new Error(stderr.trim().replace(/\s+/g, ' ').slice(0, 300) || `ended with ${signal ?? status}`);
  return { seconds, output };
}

/** For a process that measures itself, and prints its figures as the last line. */
export function reportedFigures<T = Figures>({ output }: Finished): T {
  return JSON.parse(output[1]?.trim().split('\n').at(-1) ?? '');
}
